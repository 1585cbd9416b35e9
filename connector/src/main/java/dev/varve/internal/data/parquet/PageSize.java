package dev.varve.internal.data.parquet;

import dev.varve.internal.data.ReadBudget;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Gives an upper bound on the decoded size of the rows in one data page, not counting their
 * {@link ReadBudget#minRowBytes}. The initial bound comes from the page's header and is good enough for narrow rows.
 * {@link #measure} reads through the page and makes the bound exact.
 */
final class PageSize {
    private interface IntReader {
        int next() throws IOException;
    }

    private final ColumnDescriptor column;
    private final DataPage page;
    private final int[] entryLengths;
    private final Encoding encoding;
    private final int firstRow;
    private final int rows;
    private final long estimatedBytes;
    private long maxRowBytes;
    /** Entry {@code i} is the decoded size of the page's first {@code i} rows. Null until the page is measured. */
    private long @Nullable [] cumulativeBytes;

    /**
     * If the column has a dictionary of byte arrays, {@code entryLengths} holds the length of each entry, and
     * {@code longestEntry} is the greatest of those lengths.
     */
    PageSize(ColumnDescriptor column, DataPage page, int groupStart, int[] entryLengths, int longestEntry) {
        this.column = column;
        this.page = page;
        this.entryLengths = entryLengths;
        encoding = page instanceof DataPageV1 v1 ? v1.getValueEncoding() : ((DataPageV2) page).getDataEncoding();
        firstRow = groupStart + page.getFirstRowIndex().orElseThrow().intValue();
        rows = page.getIndexRowCount().orElseThrow();

        boolean storesFullValues =
                isByteArray(column) && !encoding.usesDictionary() && encoding != Encoding.DELTA_BYTE_ARRAY;
        // With DELTA_BYTE_ARRAY, a value shares a prefix with the previous one, so each value may be as long as the
        // whole page.
        long perValue = cellBytes(column)
                + (encoding.usesDictionary()
                        ? longestEntry
                        : encoding == Encoding.DELTA_BYTE_ARRAY ? storedBytes() : 0);
        estimatedBytes = perValue * page.getValueCount() + (storesFullValues ? storedBytes() : 0);
        maxRowBytes = storesFullValues || column.getMaxRepetitionLevel() > 0 ? estimatedBytes : perValue;
    }

    /** Whether a row of this column can take more than its {@link ReadBudget#minRowBytes}. */
    static boolean hasVariableSize(ColumnDescriptor column) {
        return isByteArray(column) || cellBytes(column) > 0;
    }

    static boolean isByteArray(ColumnDescriptor column) {
        return column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY;
    }

    DataPage page() {
        return page;
    }

    /** The row after the last one that starts in the page. */
    int endRow() {
        return firstRow + rows;
    }

    int storedBytes() {
        return page.getUncompressedSize();
    }

    long maxRowBytes() {
        return maxRowBytes;
    }

    /** An upper bound on the decoded size of this page's rows in the range {@code [from, to)}. */
    long bytes(int from, int to) {
        int start = Math.max(from - firstRow, 0);
        int end = Math.min(to - firstRow, rows);
        if (start >= end) {
            return 0;
        }
        return cumulativeBytes == null ? estimatedBytes : cumulativeBytes[end] - cumulativeBytes[start];
    }

    void measure() throws IOException {
        if (cumulativeBytes != null || rows == 0) {
            return;
        }
        IntReader repetitions;
        IntReader definitions;
        ByteBufferInputStream in;
        if (page instanceof DataPageV1 v1) {
            in = v1.getBytes().toInputStream();
            repetitions = initReader(v1.getRlEncoding().getValuesReader(column, ValuesType.REPETITION_LEVEL), in);
            definitions = initReader(v1.getDlEncoding().getValuesReader(column, ValuesType.DEFINITION_LEVEL), in);
        } else {
            DataPageV2 v2 = (DataPageV2) page;
            in = v2.getData().toInputStream();
            repetitions = levels(column.getMaxRepetitionLevel(), v2.getRepetitionLevels());
            definitions = levels(column.getMaxDefinitionLevel(), v2.getDefinitionLevels());
        }
        IntReader lengths = isByteArray(column) && in.available() > 0 ? lengths(in) : () -> 0;

        long[] sums = new long[rows + 1];
        long cell = cellBytes(column);
        int rowsStarted = 0;
        for (int left = page.getValueCount(); left > 0; left--) {
            rowsStarted += repetitions.next() == 0 ? 1 : 0;
            // If a row began in an earlier page, its remaining values are added to the first row of this page.
            sums[Math.max(rowsStarted, 1)] +=
                    cell + (definitions.next() == column.getMaxDefinitionLevel() ? lengths.next() : 0);
        }
        maxRowBytes = Arrays.stream(sums).max().orElseThrow();
        for (int row = 1; row <= rows; row++) {
            sums[row] += sums[row - 1];
        }
        cumulativeBytes = sums;
    }

    private static long cellBytes(ColumnDescriptor column) {
        int fixedLength = column.getPrimitiveType().getTypeLength();
        boolean isLong =
                column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                        && fixedLength > ReadBudget.CELL_BYTES;
        return (long) column.getMaxRepetitionLevel() * ReadBudget.CELL_BYTES + (isLong ? fixedLength : 0);
    }

    /** The lengths of the values that are not NULL. */
    private IntReader lengths(ByteBufferInputStream in) throws IOException {
        if (encoding.usesDictionary()) {
            RunLengthBitPackingHybridDecoder ids = new RunLengthBitPackingHybridDecoder(in.read(), in);
            return () -> entryLengths[ids.readInt()];
        } else if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY) {
            return initReader(new DeltaBinaryPackingValuesReader(), in);
        } else if (encoding == Encoding.DELTA_BYTE_ARRAY) {
            IntReader prefixes = initReader(new DeltaBinaryPackingValuesReader(), in);
            IntReader suffixes = initReader(new DeltaBinaryPackingValuesReader(), in);
            return () -> prefixes.next() + suffixes.next();
        }
        return () -> skipByteArray(in);
    }

    /** Skips one value in the plain encoding, and returns its length. */
    private static int skipByteArray(ByteBufferInputStream in) throws IOException {
        int length = BytesUtils.readIntLittleEndian(in);
        in.skipFully(length);
        return length;
    }

    private IntReader initReader(ValuesReader reader, ByteBufferInputStream in) throws IOException {
        reader.initFromPage(page.getValueCount(), in);
        return reader::readInteger;
    }

    private static IntReader levels(int maxLevel, BytesInput encoded) throws IOException {
        return maxLevel == 0
                ? () -> 0
                : new RunLengthBitPackingHybridDecoder(BytesUtils.getWidthFromMaxInt(maxLevel), encoded.toInputStream())
                        ::readInt;
    }
}
