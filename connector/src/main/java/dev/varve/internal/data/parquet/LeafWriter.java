package dev.varve.internal.data.parquet;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.VectorBytes;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.spark.catalyst.RowBytes;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import dev.varve.internal.variants.VariantScalar;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/** Collects the cells of one Parquet column until they make a page. A cell is a value, a NULL or an empty list. */
final class LeafWriter {
    private static final int MIN_TELLING_PAGE_BYTES = 16 << 10;
    private static final double MIN_BULKY_SHARE = 0.2;

    private final Field field;
    private final Type.Kind kind;
    private final ColumnDescriptor column;
    private final boolean bloom;

    // A column uses only one of these two.
    private final NumberValues numbers;
    private final BinaryValues binaries;
    private final PageValues values;

    private final PageLevels repetitions;
    private final PageLevels definitions;
    private @Nullable ChunkWriter chunk;
    private int cells;

    /** The row of the row group at which the current page begins. */
    private int firstRow;

    /** The stored size of the last page that was large enough to tell, as a share of its size before it was encoded. */
    private double storedShare;

    LeafWriter(Field field, ColumnDescriptor column, boolean bloom) {
        this.field = field;
        this.kind = field.type().kind();
        this.column = column;
        this.bloom = bloom;
        PrimitiveTypeName type = column.getPrimitiveType().getPrimitiveTypeName();
        boolean isFixed = type == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
        numbers = new NumberValues(type);
        binaries = new BinaryValues(isFixed ? column.getPrimitiveType().getTypeLength() : 0);
        values = isFixed || type == PrimitiveTypeName.BINARY ? binaries : numbers;
        repetitions = new PageLevels(column.getMaxRepetitionLevel(), 0);
        definitions = new PageLevels(column.getMaxDefinitionLevel(), column.getMaxDefinitionLevel());
    }

    Field field() {
        return field;
    }

    ColumnDescriptor column() {
        return column;
    }

    void startRowGroup(ColumnChunkPageWriteStore store, PageCodec codec, PageScratch scratch) {
        chunk = new ChunkWriter(column, store, codec, scratch, bloom);
        firstRow = 0;
    }

    /** The size of the current page before it is encoded. */
    long pageBytes() {
        return values.plainBytes() + repetitions.heldBytes() + definitions.heldBytes();
    }

    /**
     * Whether the column compresses badly, and the current page is likely to take at least this many bytes once it is compressed.
     */
    boolean hasBulkyPage(long storedBytes) {
        return storedShare >= MIN_BULKY_SHARE && pageBytes() * storedShare >= storedBytes;
    }

    /** The size of what the row group has of this column so far. */
    long bufferedBytes() {
        return pageBytes() + requireNonNull(chunk).heldBytes();
    }

    long capacityBytes() {
        return values.capacityBytes();
    }

    /** Ends the current page, if it has a row, given the number of rows that the row group now has. */
    void endPage(int groupRows) throws IOException {
        if (groupRows > firstRow) {
            long plain = pageBytes();
            long stored =
                    requireNonNull(chunk).writePage(repetitions, definitions, values, cells, groupRows - firstRow);
            storedShare = plain < MIN_TELLING_PAGE_BYTES ? storedShare : (double) stored / plain;
            cells = 0;
            firstRow = groupRows;
        }
    }

    /** Also frees the buffers, because the next row group may have its large values in other columns. */
    void endRowGroup(int groupRows) throws IOException {
        endPage(groupRows);
        requireNonNull(chunk).finish();
        chunk = null;
        values.shrink();
        repetitions.shrink();
        definitions.shrink();
    }

    void writeNull(int repetition, int definition) {
        definitions.set(cells, definition);
        addCell(repetition);
    }

    /** Writes one value that is not NULL, and returns its approximate size in bytes. */
    int write(SpecializedGetters row, int ordinal, int repetition) {
        switch (kind) {
            case BOOLEAN -> writeNumber(row.getBoolean(ordinal) ? 1 : 0, repetition);
            case BYTE -> writeNumber(row.getByte(ordinal), repetition);
            case SHORT -> writeNumber(row.getShort(ordinal), repetition);
            case INT, DATE, YEAR_MONTH_INTERVAL -> writeNumber(row.getInt(ordinal), repetition);
            case FLOAT -> writeNumber(Float.floatToIntBits(row.getFloat(ordinal)), repetition);
            case DOUBLE -> writeNumber(Double.doubleToLongBits(row.getDouble(ordinal)), repetition);
            case STRING, CHAR, VARCHAR, BINARY -> {
                return row instanceof UnsafeRow packed
                        ? writeBytes(packed, ordinal, repetition)
                        : writeBytes(
                                kind == Type.Kind.BINARY ? row.getBinary(ordinal) : SparkValues.utf8(row, ordinal),
                                repetition);
            }
            case DECIMAL ->
                writeDecimal(
                        row.getDecimal(
                                ordinal, field.type().precision(), field.type().scale()),
                        repetition);
            case TIME ->
                writeNumber(row.getLong(ordinal) / ParquetValues.nanosPerUnit(column.getPrimitiveType()), repetition);
            default -> writeNumber(row.getLong(ordinal), repetition);
        }
        return Long.BYTES;
    }

    /** Whether {@link #write(WritableColumnVector, int, int)} takes this column's type. */
    boolean takesVectors() {
        return switch (kind) {
            case INT, DATE, LONG, TIMESTAMP, TIMESTAMP_NTZ, DOUBLE, STRING, CHAR, VARCHAR, BINARY -> true;
            default -> false;
        };
    }

    /** Writes the cells from {@code from} up to {@code to} of a top-level column, and returns their size in bytes. */
    long write(WritableColumnVector vector, int from, int to) {
        long before = pageBytes();
        boolean mayBeNull = vector.hasNull() || vector.isAllNull();
        for (int start = from; start < to; ) {
            int end = mayBeNull ? start : to;
            while (end < to && !vector.isNullAt(end)) {
                end++;
            }
            if (end == start) {
                writeNull(0, 0);
                end++;
            } else {
                addValues(vector, start, end);
                cells += end - start;
            }
            start = end;
        }
        return pageBytes() - before;
    }

    int writeBytes(byte[] bytes, int repetition) {
        addBytes(bytes, 0, bytes.length);
        addCell(repetition);
        return Integer.BYTES + bytes.length;
    }

    /** Writes bytes to a column of a shredded variant. Such a column is not repeated. */
    void writeSlice(byte[] bytes, int start, int length) {
        addBytes(bytes, start, length);
        addCell(0);
    }

    /** Writes a value to the typed column of a shredded variant, which must have the value's type. */
    void writeScalar(VariantScalar scalar) {
        long number = scalar.number();
        switch (scalar.kind()) {
            case STRING, BINARY -> writeSlice(scalar.bytes(), scalar.start(), scalar.length());
            case BOOLEAN -> writeNumber(number != 0 ? 1 : 0, 0);

            default -> writeNumber(number, 0);
        }
    }

    /** The statistics of the whole file, given Parquet's for all its row groups. */
    ColumnStats stats(Statistics<?> parquet, long rows) {
        long valueCount = rows - parquet.getNumNulls();
        if (field.type().isFloating()) {
            return numbers.floatingStats(valueCount, rows - valueCount);
        } else if (valueCount == 0) {
            return new ColumnStats(null, null, 0, rows, 0, true);
        }
        Value lower = ParquetValues.plain(column.getPrimitiveType(), ByteBuffer.wrap(parquet.getMinBytes()));
        Value upper = ParquetValues.plain(column.getPrimitiveType(), ByteBuffer.wrap(parquet.getMaxBytes()));
        return new ColumnStats(lower, upper, valueCount, rows - valueCount, 0, true).shortened();
    }

    private void addValues(WritableColumnVector vector, int from, int to) {
        if (values instanceof BinaryValues) {
            addBinaries(vector, from, to);
        } else if (kind == Type.Kind.DOUBLE) {
            for (int row = from; row < to; row++) {
                numbers.add(Double.doubleToLongBits(vector.getDouble(row)));
            }
        } else if (kind == Type.Kind.INT || kind == Type.Kind.DATE) {
            for (int row = from; row < to; row++) {
                numbers.add(vector.getInt(row));
            }
        } else {
            for (int row = from; row < to; row++) {
                numbers.add(vector.getLong(row));
            }
        }
    }

    private void addBinaries(WritableColumnVector vector, int from, int to) {
        if (vector.hasDictionary()) {
            for (int row = from; row < to; row++) {
                byte[] value = vector.getBinary(row);
                addBytes(value, 0, value.length);
            }
            return;
        }
        byte[] all = VectorBytes.array(vector);
        for (int row = from; row < to; row++) {
            addBytes(all, vector.getArrayOffset(row), vector.getArrayLength(row));
        }
    }

    private void addCell(int repetition) {
        if (repetition != 0) {
            repetitions.set(cells, repetition);
        }
        cells++;
    }

    private void writeNumber(long value, int repetition) {
        numbers.add(value);
        addCell(repetition);
    }

    private int writeBytes(UnsafeRow row, int ordinal, int repetition) {
        int length = RowBytes.length(row, ordinal);
        int offset = binaries.add(length);
        RowBytes.copy(row, ordinal, binaries.array(), offset);
        addCell(repetition);
        return Integer.BYTES + length;
    }

    private void addBytes(byte[] bytes, int start, int length) {
        int offset = binaries.add(length);
        System.arraycopy(bytes, start, binaries.array(), offset, length);
    }

    private void writeDecimal(Decimal value, int repetition) {
        if (field.type().precision() <= ParquetSchemas.MAX_LONG_DIGITS) {
            writeNumber(value.toUnscaledLong(), repetition);
        } else {
            byte[] unscaled = value.toJavaBigDecimal().unscaledValue().toByteArray();
            byte[] padded = new byte[column.getPrimitiveType().getTypeLength()];
            Arrays.fill(padded, (byte) (unscaled[0] < 0 ? -1 : 0));
            System.arraycopy(unscaled, 0, padded, padded.length - unscaled.length, unscaled.length);
            writeBytes(padded, repetition);
        }
    }
}
