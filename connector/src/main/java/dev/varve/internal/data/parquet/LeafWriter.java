package dev.varve.internal.data.parquet;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import dev.varve.internal.variants.VariantScalar;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.io.api.Binary;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/** Writes the values of one Parquet column, and gathers its statistics and its bloom filter. */
final class LeafWriter {

    private static final double BLOOM_FALSE_POSITIVES = 0.01;

    private final Field field;
    private final ColumnDescriptor column;
    private final int nonNullLevel;
    private final @Nullable BloomFilter hasher;
    private LongStream.Builder hashes = LongStream.builder();
    private @Nullable ColumnWriter out;
    // Parquet keeps no usable bounds for a column that holds NaN, so this class tracks floating-point bounds itself.
    private double min = Double.POSITIVE_INFINITY;
    private double max = Double.NEGATIVE_INFINITY;
    private long nanCount;

    LeafWriter(Field field, ColumnDescriptor column, boolean bloom) {
        this.field = field;
        this.column = column;
        this.nonNullLevel = column.getMaxDefinitionLevel();
        this.hasher = bloom ? new BlockSplitBloomFilter(0) : null;
    }

    Field field() {
        return field;
    }

    ColumnDescriptor column() {
        return column;
    }

    void startRowGroup(ColumnWriteStore store) {
        out = store.getColumnWriter(column);
    }

    void writeNull(int repetition, int definition) {
        requireNonNull(out).writeNull(repetition, definition);
    }

    /** Writes one value that is not NULL, and returns its approximate size in bytes. */
    int write(SpecializedGetters row, int ordinal, int repetition) {
        switch (field.type().kind()) {
            case BOOLEAN -> requireNonNull(out).write(row.getBoolean(ordinal), repetition, nonNullLevel);
            case BYTE -> writeInt(row.getByte(ordinal), repetition);
            case SHORT -> writeInt(row.getShort(ordinal), repetition);
            case INT, DATE, YEAR_MONTH_INTERVAL -> writeInt(row.getInt(ordinal), repetition);
            case FLOAT -> writeFloat(row.getFloat(ordinal), repetition);
            case DOUBLE -> writeDouble(row.getDouble(ordinal), repetition);
            case STRING, CHAR, VARCHAR -> {
                return writeBytes(SparkValues.utf8(row, ordinal), repetition);
            }
            case BINARY -> {
                return writeBytes(row.getBinary(ordinal), repetition);
            }
            case DECIMAL ->
                writeDecimal(
                        row.getDecimal(
                                ordinal, field.type().precision(), field.type().scale()),
                        repetition);
            case TIME ->
                writeLong(row.getLong(ordinal) / ParquetValues.nanosPerUnit(column.getPrimitiveType()), repetition);
            default -> writeLong(row.getLong(ordinal), repetition);
        }
        return Long.BYTES;
    }

    int writeBytes(byte[] bytes, int repetition) {
        Binary value = Binary.fromReusedByteArray(bytes);
        requireNonNull(out).write(value, repetition, nonNullLevel);
        if (hasher != null) {
            hashes.add(hasher.hash(value));
        }
        return bytes.length;
    }

    /** Writes bytes to a column of a shredded variant. Such a column is not repeated, and has no bloom filter. */
    void writeSlice(byte[] bytes, int start, int length) {
        requireNonNull(out).write(Binary.fromReusedByteArray(bytes, start, length), 0, nonNullLevel);
    }

    /** Writes a value to the typed column of a shredded variant, which must have the value's type. */
    void writeScalar(VariantScalar scalar) {
        long number = scalar.number();
        switch (scalar.kind()) {
            case STRING, BINARY -> writeSlice(scalar.bytes(), scalar.start(), scalar.length());
            case BOOLEAN -> requireNonNull(out).write(number != 0, 0, nonNullLevel);
            case DATE -> writeInt((int) number, 0);
            case FLOAT -> writeFloat(Float.intBitsToFloat((int) number), 0);
            case DOUBLE -> writeDouble(Double.longBitsToDouble(number), 0);
            default -> writeLong(number, 0);
        }
    }

    /**
     * Builds the bloom filter of the current row group, sized for its number of distinct values. Later values go into a
     * new filter.
     */
    Optional<BloomFilter> takeBloomFilter() {
        long[] sorted = hashes.build().sorted().toArray();
        hashes = LongStream.builder();
        if (sorted.length == 0) {
            return Optional.empty();
        }
        long distinct = 1
                + IntStream.range(1, sorted.length)
                        .filter(i -> sorted[i] != sorted[i - 1])
                        .count();
        int bits = BlockSplitBloomFilter.optimalNumOfBits(distinct, BLOOM_FALSE_POSITIVES);
        BloomFilter bloom = new BlockSplitBloomFilter(bits / Byte.SIZE, BlockSplitBloomFilter.UPPER_BOUND_BYTES);
        Arrays.stream(sorted).forEach(bloom::insertHash);
        return Optional.of(bloom);
    }

    /** The statistics of the whole file, given Parquet's for all its row groups. */
    ColumnStats stats(Statistics<?> parquet, long rows) {
        long values = rows - parquet.getNumNulls();
        if (values == nanCount) {
            return new ColumnStats(null, null, values, rows - values, nanCount, true);
        } else if (field.type().isFloating()) {
            return new ColumnStats(new Value.Real(min), new Value.Real(max), values, rows - values, nanCount, true);
        }
        Value lower = ParquetValues.plain(column.getPrimitiveType(), ByteBuffer.wrap(parquet.getMinBytes()));
        Value upper = ParquetValues.plain(column.getPrimitiveType(), ByteBuffer.wrap(parquet.getMaxBytes()));
        return new ColumnStats(lower, upper, values, rows - values, 0, true).shortened();
    }

    private void writeInt(int value, int repetition) {
        requireNonNull(out).write(value, repetition, nonNullLevel);
        if (hasher != null) {
            hashes.add(hasher.hash(value));
        }
    }

    private void writeLong(long value, int repetition) {
        requireNonNull(out).write(value, repetition, nonNullLevel);
        if (hasher != null) {
            hashes.add(hasher.hash(value));
        }
    }

    private void writeFloat(float value, int repetition) {
        requireNonNull(out).write(value, repetition, nonNullLevel);
        updateBounds(value);
        if (hasher != null) {
            hashes.add(hasher.hash(value));
        }
    }

    private void writeDouble(double value, int repetition) {
        requireNonNull(out).write(value, repetition, nonNullLevel);
        updateBounds(value);
        if (hasher != null) {
            hashes.add(hasher.hash(value));
        }
    }

    private void updateBounds(double value) {
        if (Double.isNaN(value)) {
            nanCount++;
        } else {
            min = Math.min(min, value);
            max = Math.max(max, value);
        }
    }

    private void writeDecimal(Decimal value, int repetition) {
        if (field.type().precision() <= ParquetSchemas.MAX_INT_DIGITS) {
            writeInt((int) value.toUnscaledLong(), repetition);
        } else if (field.type().precision() <= ParquetSchemas.MAX_LONG_DIGITS) {
            writeLong(value.toUnscaledLong(), repetition);
        } else {
            byte[] unscaled = value.toJavaBigDecimal().unscaledValue().toByteArray();
            byte[] padded = new byte[column.getPrimitiveType().getTypeLength()];
            Arrays.fill(padded, (byte) (unscaled[0] < 0 ? -1 : 0));
            System.arraycopy(unscaled, 0, padded, padded.length - unscaled.length, unscaled.length);
            writeBytes(padded, repetition);
        }
    }
}
