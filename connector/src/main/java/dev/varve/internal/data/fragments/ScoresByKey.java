package dev.varve.internal.data.fragments;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A hash table from a key's bytes to its {@link BestScores}. It is looked up for every row of a table, and most rows are
 * rejected by their key's threshold. So the keys lie in one array, each beside its threshold. With a map of objects, a
 * lookup waits for memory several times as long.
 */
final class ScoresByKey {
    /** What {@link #find} returns for a new key if the table is full. */
    static final int NO_ROOM = -1;

    // An entry has these fields, followed by the key. It is identified by its offset, which is never 0.
    private static final int THRESHOLD = 0;
    private static final int NUMBER = 8;
    private static final int LENGTH = 12;
    private static final int KEY = 16;

    /** The heap that a key takes in {@link #slots} and {@link #scores}, with one score. */
    private static final int BYTES_PER_KEY = 96;

    /** Odd, and about 2^64 divided by the golden ratio, which spreads consecutive numbers evenly. */
    private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;

    private final int limit;
    private final BestScores.Ties ties;
    private final long budget;
    private final List<BestScores> scores = new ArrayList<>();
    /** The keys of the batch that is being looked up. */
    private ByteBuffer keys = buffer(1 << 10);

    private ByteBuffer entries = buffer(1 << 10);
    private int end = KEY;

    /** The entries by hash, with 0 in a free slot. Most slots are free, so most keys are in their first one. */
    private int[] slots = new int[1 << 6];

    private long scoreBytes;

    /** @param budget the bytes at which the table is full; far below 2 GB */
    ScoresByKey(int limit, BestScores.Ties ties, long budget) {
        this.limit = limit;
        this.ties = ties;
        this.budget = budget;
    }

    int size() {
        return scores.size();
    }

    /** The array of entries doubles when it grows, so it counts twice. */
    boolean isFull() {
        return 2L * end + scoreBytes > budget;
    }

    /**
     * Returns the entries of the keys of a batch, and adds the keys that are new. The reads that miss the processor's cache
     * have short loops of their own, in which it can wait for many of them at once.
     */
    int[] find(ColumnarBatch batch, Function<InternalRow, UnsafeRow> keyOf) {
        int[] starts = new int[batch.numRows() + 1];
        int[] found = new int[batch.numRows()];
        keys.clear();
        for (int i = 0; i < found.length; i++) {
            UnsafeRow key = keyOf.apply(batch.getRow(i));
            starts[i + 1] = starts[i] + key.getSizeInBytes();
            keys = withRoom(keys, starts[i + 1]);
            key.writeTo(keys);
        }
        for (int i = 0; i < found.length; i++) {
            found[i] = slotOf(keys, starts[i], starts[i + 1]);
        }
        for (int i = 0; i < found.length; i++) {
            found[i] = slots[found[i]];
        }
        int[] lengths = new int[found.length];
        for (int i = 0; i < found.length; i++) {
            lengths[i] = entries.getInt(found[i] + LENGTH);
        }
        for (int i = 0; i < found.length; i++) {
            if (found[i] == 0
                    || lengths[i] != starts[i + 1] - starts[i]
                    || !startsWith(found[i], starts[i], starts[i + 1])) {
                found[i] = findOrAdd(starts[i], starts[i + 1]);
            }
        }
        return found;
    }

    /** Whether a further row with this score would be needed. */
    boolean admits(int entry, long score) {
        return keeps(entry, score) && scoresOf(entry).admits(score, ties);
    }

    /** Whether a row that was admitted is still needed. */
    boolean keeps(int entry, long score) {
        return score <= entries.getLong(entry + THRESHOLD);
    }

    /** Counts a score that is admitted. */
    void count(int entry, long score) {
        BestScores best = scoresOf(entry);
        scoreBytes += best.add(score, limit, ties);
        entries.putLong(entry + THRESHOLD, best.threshold());
    }

    /** The keys that need no row with this score or a worse one. */
    List<byte[]> keysRejecting(long score) {
        return IntStream.of(slots)
                .filter(entry -> entry != 0 && !admits(entry, score))
                .mapToObj(this::keyOf)
                .toList();
    }

    private byte[] keyOf(int entry) {
        byte[] key = new byte[entries.getInt(entry + LENGTH)];
        entries.get(entry + KEY, key);
        return key;
    }

    private BestScores scoresOf(int entry) {
        return scores.get(entries.getInt(entry + NUMBER));
    }

    private int findOrAdd(int from, int to) {
        int slot = slotOf(keys, from, to);
        for (; slots[slot] != 0; slot = after(slot)) {
            if (entries.getInt(slots[slot] + LENGTH) == to - from && startsWith(slots[slot], from, to)) {
                return slots[slot];
            }
        }
        if (isFull()) {
            return NO_ROOM;
        }
        int entry = end;
        end += KEY + to - from;
        entries = withRoom(entries, end)
                .putLong(entry + THRESHOLD, Long.MAX_VALUE)
                .putInt(entry + NUMBER, scores.size())
                .putInt(entry + LENGTH, to - from)
                .put(entry + KEY, keys, from, to - from);
        slots[slot] = entry;
        scores.add(new BestScores());
        scoreBytes += BYTES_PER_KEY;
        if (4 * scores.size() > slots.length) {
            doubleSlots();
        }
        return entry;
    }

    /** The length of a binary row is a multiple of 8. */
    private boolean startsWith(int entry, int from, int to) {
        long differences = 0;
        for (int at = 0; at < to - from; at += Long.BYTES) {
            differences |= entries.getLong(entry + KEY + at) ^ keys.getLong(from + at);
        }
        return differences == 0;
    }

    private void doubleSlots() {
        slots = new int[2 * slots.length];
        for (int entry = KEY; entry < end; entry = endOf(entry)) {
            int slot = slotOf(entries, entry + KEY, endOf(entry));
            while (slots[slot] != 0) {
                slot = after(slot);
            }
            slots[slot] = entry;
        }
    }

    private int endOf(int entry) {
        return entry + KEY + entries.getInt(entry + LENGTH);
    }

    private int after(int slot) {
        return (slot + 1) & (slots.length - 1);
    }

    /** The first slot in which to look for a key. */
    private int slotOf(ByteBuffer bytes, int from, int to) {
        long hash = 0;
        for (int at = from; at < to; at += Long.BYTES) {
            hash = (hash ^ bytes.getLong(at)) * MULTIPLIER;
            hash ^= hash >>> 32;
        }
        return (int) ((hash * MULTIPLIER) >>> 32) & (slots.length - 1);
    }

    private static ByteBuffer withRoom(ByteBuffer bytes, int size) {
        return size <= bytes.capacity()
                ? bytes
                : buffer(Math.max(size, 2 * bytes.capacity()))
                        .put(0, bytes, 0, bytes.capacity())
                        .position(bytes.position());
    }

    private static ByteBuffer buffer(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    }
}
