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
 * Bounds what the rows of one data page decode to, beyond their {@link ReadBudget#leastRowBytes}. The first bound costs nothing and
 * settles it for narrow rows. {@link #measure} walks the page to get an exact one.
 */
final class PageSize {
    private interface Numbers {
        int next() throws IOException;
    }

    private final ColumnDescriptor column;
    private final DataPage page;
    private final int[] entryLengths;
    private final Encoding encoding;
    private final int firstRow;
    private final int rows;
    private final long total;
    private long widestRow;
    /** Once measured: for each row, and for the page's end, the bytes before it. */
    private long @Nullable [] before;

    /** Takes the lengths of the entries of the column's dictionary, if it is one of byte arrays, and the greatest of them. */
    PageSize(ColumnDescriptor column, DataPage page, int groupStart, int[] entryLengths, int longestEntry) {
        this.column = column;
        this.page = page;
        this.entryLengths = entryLengths;
        encoding = page instanceof DataPageV1 first ? first.getValueEncoding() : ((DataPageV2) page).getDataEncoding();
        firstRow = groupStart + page.getFirstRowIndex().orElseThrow().intValue();
        rows = page.getIndexRowCount().orElseThrow();

        boolean spelledOut = isByteArray(column) && !encoding.usesDictionary() && encoding != Encoding.DELTA_BYTE_ARRAY;
        // A value that borrows its prefix from the one before it may be as long as the whole page.
        long perValue = cellBytes(column)
                + (encoding.usesDictionary()
                        ? longestEntry
                        : encoding == Encoding.DELTA_BYTE_ARRAY ? storedBytes() : 0);
        total = perValue * page.getValueCount() + (spelledOut ? storedBytes() : 0);
        widestRow = spelledOut || column.getMaxRepetitionLevel() > 0 ? total : perValue;
    }

    /** Whether a row of this column can take more than its {@link ReadBudget#leastRowBytes}. */
    static boolean varies(ColumnDescriptor column) {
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

    long widestRow() {
        return widestRow;
    }

    /** At least the bytes of those of the rows {@code [from, to)} that are in this page. */
    long bytes(int from, int to) {
        int start = Math.max(from - firstRow, 0);
        int end = Math.min(to - firstRow, rows);
        if (start >= end) {
            return 0;
        }
        return before == null ? total : before[end] - before[start];
    }

    void measure() throws IOException {
        if (before != null || rows == 0) {
            return;
        }
        Numbers repetitions;
        Numbers definitions;
        ByteBufferInputStream in;
        if (page instanceof DataPageV1 first) {
            in = first.getBytes().toInputStream();
            repetitions = started(first.getRlEncoding().getValuesReader(column, ValuesType.REPETITION_LEVEL), in);
            definitions = started(first.getDlEncoding().getValuesReader(column, ValuesType.DEFINITION_LEVEL), in);
        } else {
            DataPageV2 second = (DataPageV2) page;
            in = second.getData().toInputStream();
            repetitions = levels(column.getMaxRepetitionLevel(), second.getRepetitionLevels());
            definitions = levels(column.getMaxDefinitionLevel(), second.getDefinitionLevels());
        }
        Numbers lengths = isByteArray(column) && in.available() > 0 ? lengths(in) : () -> 0;

        long[] sums = new long[rows + 1];
        long cell = cellBytes(column);
        int begun = 0;
        for (int left = page.getValueCount(); left > 0; left--) {
            begun += repetitions.next() == 0 ? 1 : 0;
            // The rest of a row that began in an earlier page counts for the first row of this one.
            sums[Math.max(begun, 1)] +=
                    cell + (definitions.next() == column.getMaxDefinitionLevel() ? lengths.next() : 0);
        }
        widestRow = Arrays.stream(sums).max().orElseThrow();
        for (int row = 1; row <= rows; row++) {
            sums[row] += sums[row - 1];
        }
        before = sums;
    }

    private static long cellBytes(ColumnDescriptor column) {
        int fixedLength = column.getPrimitiveType().getTypeLength();
        boolean isLong =
                column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                        && fixedLength > ReadBudget.CELL_BYTES;
        return (long) column.getMaxRepetitionLevel() * ReadBudget.CELL_BYTES + (isLong ? fixedLength : 0);
    }

    /** The lengths of the values that are not NULL. */
    private Numbers lengths(ByteBufferInputStream in) throws IOException {
        if (encoding.usesDictionary()) {
            RunLengthBitPackingHybridDecoder ids = new RunLengthBitPackingHybridDecoder(in.read(), in);
            return () -> entryLengths[ids.readInt()];
        } else if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY) {
            return started(new DeltaBinaryPackingValuesReader(), in);
        } else if (encoding == Encoding.DELTA_BYTE_ARRAY) {
            Numbers prefixes = started(new DeltaBinaryPackingValuesReader(), in);
            Numbers suffixes = started(new DeltaBinaryPackingValuesReader(), in);
            return () -> prefixes.next() + suffixes.next();
        }
        return () -> skipByteArray(in);
    }

    /** Passes over one value in the plain encoding, and returns its length. */
    static int skipByteArray(ByteBufferInputStream in) throws IOException {
        int length = BytesUtils.readIntLittleEndian(in);
        in.skipFully(length);
        return length;
    }

    private Numbers started(ValuesReader reader, ByteBufferInputStream in) throws IOException {
        reader.initFromPage(page.getValueCount(), in);
        return reader::readInteger;
    }

    private static Numbers levels(int greatest, BytesInput encoded) throws IOException {
        return greatest == 0
                ? () -> 0
                : new RunLengthBitPackingHybridDecoder(BytesUtils.getWidthFromMaxInt(greatest), encoded.toInputStream())
                        ::readInt;
    }
}
