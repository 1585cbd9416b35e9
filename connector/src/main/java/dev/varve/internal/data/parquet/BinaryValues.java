package dev.varve.internal.data.parquet;

import java.util.BitSet;
import java.util.function.LongConsumer;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** Texts, binary values or long decimals. They are held as the plain encoding stores them. */
final class BinaryValues implements PageValues {
    /** The length of every value, or 0 if each is preceded by its own. */
    private final int fixedLength;

    private PageBytes plain = new PageBytes();
    private int count;

    BinaryValues(int fixedLength) {
        this.fixedLength = fixedLength;
    }

    /** Adds a value that the caller must copy to {@link #array}, at the offset that is returned. */
    int add(int length) {
        count++;
        if (fixedLength == 0) {
            plain.add(length, Integer.BYTES);
        }
        return plain.extend(length);
    }

    byte[] array() {
        return plain.array();
    }

    @Override
    public long capacityBytes() {
        return plain.array().length;
    }

    @Override
    public void shrink() {
        plain = new PageBytes();
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public long plainBytes() {
        return plain.size();
    }

    /** Decimals have a signed order, which is left to Parquet. */
    @Override
    public void describe(Statistics<?> statistics, long @Nullable [] ids) {
        if (fixedLength > 0) {
            for (int at = 0; at < plain.size(); at = after(at)) {
                statistics.updateStats(valueAt(at));
            }
        } else if (count > 0) {
            describeUnsigned(statistics, ids);
        }
    }

    @Override
    public void hash(BloomFilter hasher, LongConsumer hashes) {
        for (int at = 0; at < plain.size(); at = after(at)) {
            hashes.accept(hasher.hash(valueAt(at)));
        }
    }

    @Override
    public boolean lookUp(PageDictionary dictionary, long[] ids) {
        for (int i = 0, at = 0; i < count && !dictionary.isFull(); i++, at = after(at)) {
            ids[i] = dictionary.idOf(plain, at, after(at));
        }
        return !dictionary.isFull();
    }

    @Override
    public Encoding writeTo(PageBytes out) {
        out.add(plain.array(), 0, plain.size());
        return Encoding.PLAIN;
    }

    @Override
    public void clear() {
        count = 0;
        plain.truncate(0);
    }

    private void describeUnsigned(Statistics<?> statistics, long @Nullable [] ids) {
        BitSet seen = new BitSet();
        int min = 0;
        int max = 0;
        for (int i = 0, at = 0; i < count; i++, at = after(at)) {
            if (ids != null) {
                if (seen.get((int) ids[i])) {
                    continue;
                }
                seen.set((int) ids[i]);
            }
            if (compare(at, min) < 0) {
                min = at;
            } else if (compare(at, max) > 0) {
                max = at;
            }
        }
        statistics.updateStats(valueAt(min));
        statistics.updateStats(valueAt(max));
    }

    /** Compares the values at two offsets as unsigned bytes, a word at a time. */
    private int compare(int first, int second) {
        int firstLength = plain.intAt(first);
        int secondLength = plain.intAt(second);
        int common = Math.min(firstLength, secondLength);
        for (int at = 0; at < common; at += Long.BYTES) {
            long a = plain.wordAt(first + Integer.BYTES + at, common - at);
            long b = plain.wordAt(second + Integer.BYTES + at, common - at);
            if (a != b) {
                return Long.compareUnsigned(Long.reverseBytes(a), Long.reverseBytes(b));
            }
        }
        return firstLength - secondLength;
    }

    private int after(int at) {
        return fixedLength > 0 ? at + fixedLength : at + Integer.BYTES + plain.intAt(at);
    }

    private Binary valueAt(int at) {
        int start = fixedLength > 0 ? at : at + Integer.BYTES;
        return Binary.fromReusedByteArray(plain.array(), start, after(at) - start);
    }
}
