package dev.varve.internal.data.parquet;

import java.io.IOException;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a top-level column of numbers, strings or binary values from a file that Varve wrote. Such columns hold most of the
 * data, and Spark's general decoder takes longer both to start and to read them.
 */
final class FlatColumnDecoder {
    /** The arrays in which the decoders of one reader work, one after the other. */
    static final class Scratch {
        private final long[] levels;
        private final long[] values;

        Scratch(int batchRows) {
            levels = new long[batchRows];
            values = new long[batchRows];
        }
    }

    private final SizedPages pages;
    private final OnHeapColumnVector vector;
    private final FlatValues values;
    private final Scratch scratch;
    private @Nullable DictionaryPage dictionary;
    private int groupStart;
    private @Nullable Page page;

    /** The page that is being decoded. Its rows before {@code nextRow} have been read or skipped. */
    private final class Page {
        private final PageCursor cursor;
        private final Encoding encoding;
        /** For each row, 1 if it has a value and 0 if it is NULL. */
        private final RunDecoder levels;

        private final int endRow;
        private int nextRow;
        private boolean startedValues;
        /** Null unless the page uses the dictionary. */
        private @Nullable RunDecoder ids;

        Page(DataPageV1 stored) throws IOException {
            cursor = PageCursor.of(stored.getBytes());
            encoding = stored.getValueEncoding();
            levels = new RunDecoder(new PageCursor(cursor.bytes(), cursor.take(cursor.readInt(Integer.BYTES))), 1);
            nextRow = groupStart + stored.getFirstRowIndex().orElseThrow().intValue();
            endRow = nextRow + stored.getValueCount();
        }

        void skipTo(int row) throws IOException {
            int count = levels.skipCountingOnes(row - nextRow);
            nextRow = row;
            if (count > 0) {
                startValues();
                if (ids != null) {
                    ids.skip(count);
                } else {
                    values.skip(count, scratch.values);
                }
            }
        }

        /** Reads the next rows into the vector's rows from {@code at} on. */
        void read(int at, int rows) throws IOException {
            nextRow += rows;
            int count = levels.skipIfOnes(rows) ? rows : readLevels(rows);
            if (count > 0) {
                startValues();
                if (ids != null) {
                    ids.read(scratch.values, count);
                } else {
                    values.read(scratch.values, count);
                }
            }
            if (count < rows) {
                insertNulls(at, rows, count);
            }
            if (encoding.usesDictionary()) {
                values.putIds(scratch.values, at, rows);
            } else {
                values.put(scratch.values, at, rows);
            }
        }

        /** Returns how many of the rows have a value. */
        private int readLevels(int rows) {
            levels.read(scratch.levels, rows);
            long count = 0;
            for (int i = 0; i < rows; i++) {
                count += scratch.levels[i];
            }
            return (int) count;
        }

        /** This waits for the first value, because a page of NULLs may have nothing after its levels. */
        private void startValues() throws IOException {
            if (startedValues) {
                return;
            }
            startedValues = true;
            if (encoding.usesDictionary()) {
                ids = new RunDecoder(cursor, cursor.readInt(1));
            } else {
                values.startPage(cursor, encoding);
            }
        }
    }

    /** The column and the type must be ones that {@link #decodes} accepts. */
    FlatColumnDecoder(ColumnDescriptor column, DataType type, FileBytes file, Scratch scratch) {
        int batchRows = scratch.values.length;
        PrimitiveTypeName stored = column.getPrimitiveType().getPrimitiveTypeName();
        this.scratch = scratch;
        pages = new SizedPages(column, file);
        vector = new OnHeapColumnVector(batchRows, type);
        values =
                stored == PrimitiveTypeName.BINARY ? new FlatBytes(vector, batchRows) : new FlatNumbers(stored, vector);
    }

    /** Whether the column is flat, and a vector of this type holds its values just as the file does. */
    static boolean decodes(ColumnDescriptor column, DataType type) {
        return column.getPath().length == 1
                && column.getPrimitiveType().isRepetition(Repetition.OPTIONAL)
                && switch (column.getPrimitiveType().getPrimitiveTypeName()) {
                    case INT32 ->
                        type instanceof IntegerType || type instanceof DateType || DecimalType.is32BitDecimalType(type);
                    case INT64 ->
                        type instanceof LongType
                                || type instanceof TimestampType
                                || type instanceof TimestampNTZType
                                || (DecimalType.is64BitDecimalType(type) && !DecimalType.is32BitDecimalType(type));
                    case FLOAT -> type instanceof FloatType;
                    case DOUBLE -> type instanceof DoubleType;
                    case BINARY -> type instanceof StringType || type instanceof BinaryType;
                    default -> false;
                };
    }

    SizedPages pages() {
        return pages;
    }

    /** Starts on the pages that hold some rows of the row group that begins at the row {@code start}. */
    void select(PageSource source, int start) {
        pages.restart(source, start);
        groupStart = start;
        page = null;
    }

    /** Decodes a batch into a vector that the next call overwrites. */
    WritableColumnVector next(SelectedRuns runs) {
        vector.reset();
        int at = 0;
        try {
            for (int run = 0; run < runs.count(); run++) {
                for (int row = runs.start(run); row < runs.end(run); ) {
                    Page holder = pageOf(row);
                    int rows = Math.min(runs.end(run), holder.endRow) - row;
                    holder.skipTo(row);
                    holder.read(at, rows);
                    at += rows;
                    row += rows;
                }
            }
            values.endBatch(at);
        } catch (IOException | IndexOutOfBoundsException | ArithmeticException e) {
            throw pages.damaged(e);
        }
        return vector;
    }

    @SuppressWarnings("ReferenceEquality")
    private Page pageOf(int row) throws IOException {
        if (page != null && row < page.endRow) {
            return page;
        }
        DictionaryPage entries = pages.readDictionaryPage();
        if (entries != dictionary && entries != null) {
            values.useDictionary(PageCursor.of(entries.getBytes()), entries.getDictionarySize());
        }
        dictionary = entries;
        Page next = pages.readPage() instanceof DataPageV1 stored ? new Page(stored) : null;
        if (next == null || row < next.nextRow || row >= next.endRow) {
            throw new IOException("it does not have the rows that the index gives it");
        }
        page = next;
        return next;
    }

    /** Moves the first {@code count} values of the scratch to the places of their rows, and marks the other rows as NULL. */
    private void insertNulls(int at, int rows, int count) {
        int left = count;
        for (int i = rows - 1; i >= left; i--) {
            if (scratch.levels[i] == 0) {
                scratch.values[i] = 0;
                vector.putNull(at + i);
            } else {
                scratch.values[i] = scratch.values[--left];
            }
        }
    }
}
