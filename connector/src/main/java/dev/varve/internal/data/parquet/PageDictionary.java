package dev.varve.internal.data.parquet;

import java.util.Arrays;
import java.util.Optional;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;

/**
 * The dictionary of one column in one row group. It keeps its entries as Parquet stores them, one after another in the plain
 * encoding, and numbers them in that order.
 */
final class PageDictionary {
    private static final int MAX_BYTES = 1 << 20;

    /** Odd, and about 2^64 divided by the golden ratio, which spreads consecutive numbers evenly. */
    private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;

    private final PageBytes entries = new PageBytes();

    /** Where each entry begins, followed by the end of the last. */
    private int[] offsets = new int[16];

    /** The hash of each entry. Two numbers have the same hash only if they are equal. */
    private long[] hashes = new long[16];

    /** By hash, one more than the id of an entry, or 0 in a free slot. At least half are free. */
    private int[] slots = new int[32];

    private int count;

    /** How many of the entries written pages may use. */
    private int used;

    int size() {
        return count;
    }

    int bytes() {
        return entries.size();
    }

    boolean isFull() {
        return entries.size() > MAX_BYTES;
    }

    long heldBytes() {
        return entries.size() + (long) count * (Long.BYTES + 3 * Integer.BYTES);
    }

    /** The id of a number that takes {@code length} bytes. It is added if it is new. */
    int idOf(long number, int length) {
        long hash = number * MULTIPLIER;
        int slot = slotOf(hash);
        for (; slots[slot] != 0; slot = after(slot)) {
            if (hashes[slots[slot] - 1] == hash) {
                return slots[slot] - 1;
            }
        }
        entries.add(number, length);
        return register(slot, hash);
    }

    /** The id of a value that is given in the plain encoding, so with its length first. It is added if it is new. */
    int idOf(PageBytes values, int from, int to) {
        long hash = 0;
        for (int at = from; at < to; at += Long.BYTES) {
            hash = (Long.rotateLeft(hash, 29) ^ values.wordAt(at, to - at)) * MULTIPLIER;
        }
        int slot = slotOf(hash);
        for (; slots[slot] != 0; slot = after(slot)) {
            int id = slots[slot] - 1;
            if (hashes[id] == hash
                    && Arrays.equals(entries.array(), offsets[id], offsets[id + 1], values.array(), from, to)) {
                return id;
            }
        }
        entries.add(values.array(), from, to - from);
        return register(slot, hash);
    }

    /** Notes that a page with the ids so far has been written. */
    void keepEntries() {
        used = count;
    }

    /** The entries that written pages use. Empty if no page uses the dictionary. */
    Optional<DictionaryPage> toPage() {
        return used == 0
                ? Optional.empty()
                : Optional.of(new DictionaryPage(
                        BytesInput.from(Arrays.copyOf(entries.array(), offsets[used])), used, Encoding.PLAIN));
    }

    private int register(int slot, long hash) {
        if (count + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * offsets.length);
            hashes = Arrays.copyOf(hashes, offsets.length);
        }
        hashes[count] = hash;
        offsets[++count] = entries.size();
        slots[slot] = count;
        if (2 * count > slots.length) {
            slots = new int[2 * slots.length];
            for (int id = 0; id < count; id++) {
                int free = slotOf(hashes[id]);
                while (slots[free] != 0) {
                    free = after(free);
                }
                slots[free] = id + 1;
            }
        }
        return count - 1;
    }

    /** The high bits of a product depend on all the bits of its factors. */
    private int slotOf(long hash) {
        return (int) (hash >>> (Long.SIZE - Integer.numberOfTrailingZeros(slots.length)));
    }

    private int after(int slot) {
        return (slot + 1) & (slots.length - 1);
    }
}
