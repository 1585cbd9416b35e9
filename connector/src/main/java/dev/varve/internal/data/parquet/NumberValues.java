package dev.varve.internal.data.parquet;

import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.types.Value;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Booleans, integers or the bits of floating-point numbers. Without a dictionary, integers are written as deltas. Those store
 * ascending times and ids in very few bytes, and random integers are no larger with them after compression.
 */
final class NumberValues implements PageValues {
    private final PrimitiveTypeName type;
    private final int width;
    private long[] values = new long[8];
    private int count;

    // Parquet keeps no usable bounds for a column that holds NaN, so these track them over all pages.
    private double least = Double.POSITIVE_INFINITY;
    private double greatest = Double.NEGATIVE_INFINITY;
    private long nans;

    NumberValues(PrimitiveTypeName type) {
        this.type = type;
        width = type == PrimitiveTypeName.INT64 || type == PrimitiveTypeName.DOUBLE ? Long.BYTES : Integer.BYTES;
    }

    void add(long value) {
        if (count == values.length) {
            values = Arrays.copyOf(values, 2 * count);
        }
        values[count++] = value;
    }

    /** The floating-point values of all the pages that were described. */
    ColumnStats floatingStats(long valueCount, long nullCount) {
        return valueCount == nans
                ? new ColumnStats(null, null, valueCount, nullCount, nans, true)
                : new ColumnStats(new Value.Real(least), new Value.Real(greatest), valueCount, nullCount, nans, true);
    }

    @Override
    public long capacityBytes() {
        return (long) values.length * Long.BYTES;
    }

    @Override
    public void shrink() {
        values = new long[8];
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public long plainBytes() {
        return (long) count * width;
    }

    @Override
    public void describe(Statistics<?> statistics, long @Nullable [] ids) {
        if (type == PrimitiveTypeName.FLOAT || type == PrimitiveTypeName.DOUBLE) {
            describeFloating(statistics);
            return;
        }
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        for (int i = 0; i < count; i++) {
            min = Math.min(min, values[i]);
            max = Math.max(max, values[i]);
        }
        for (long bound : count == 0 ? new long[0] : new long[] {min, max}) {
            switch (type) {
                case BOOLEAN -> statistics.updateStats(bound != 0);
                case INT32 -> statistics.updateStats((int) bound);
                default -> statistics.updateStats(bound);
            }
        }
    }

    /** Parquet hashes the plain encoding, so the bits of a floating-point number hash as an integer does. */
    @Override
    public void hash(BloomFilter hasher, LongConsumer hashes) {
        for (int i = 0; i < count && type != PrimitiveTypeName.BOOLEAN; i++) {
            hashes.accept(width == Long.BYTES ? hasher.hash(values[i]) : hasher.hash((int) values[i]));
        }
    }

    @Override
    public boolean lookUp(PageDictionary dictionary, long[] ids) {
        for (int i = 0; i < count && !dictionary.isFull(); i++) {
            ids[i] = dictionary.idOf(values[i], width);
        }
        return !dictionary.isFull();
    }

    @Override
    public Encoding writeTo(PageBytes out) {
        switch (type) {
            case INT32, INT64 -> {
                NumberEncodings.writeDeltas(values, count, type == PrimitiveTypeName.INT32, out);
                return Encoding.DELTA_BINARY_PACKED;
            }
            case BOOLEAN -> out.addPacked(values, 0, count, 1, (count + Byte.SIZE - 1) / Byte.SIZE * Byte.SIZE);
            default -> {
                for (int i = 0; i < count; i++) {
                    out.add(values[i], width);
                }
            }
        }
        return Encoding.PLAIN;
    }

    @Override
    public void clear() {
        count = 0;
    }

    private void describeFloating(Statistics<?> statistics) {
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        int nansHere = 0;
        for (int i = 0; i < count; i++) {
            double value =
                    width == Long.BYTES ? Double.longBitsToDouble(values[i]) : Float.intBitsToFloat((int) values[i]);
            if (Double.isNaN(value)) {
                nansHere++;
            } else {
                min = Math.min(min, value);
                max = Math.max(max, value);
            }
        }
        if (nansHere > 0) {
            update(statistics, Double.NaN);
        }
        if (nansHere < count) {
            update(statistics, min);
            update(statistics, max);
        }
        nans += nansHere;
        least = Math.min(least, min);
        greatest = Math.max(greatest, max);
    }

    private void update(Statistics<?> statistics, double value) {
        if (type == PrimitiveTypeName.FLOAT) {
            statistics.updateStats((float) value);
        } else {
            statistics.updateStats(value);
        }
    }
}
