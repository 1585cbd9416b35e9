package dev.varve.internal.data.imported;

import dev.varve.internal.data.parquet.PageCodec;
import dev.varve.internal.data.parquet.PageHeaders;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** A page of an imported file as it is stored, in version 1 or 2 of Parquet's page format. */
final class StoredPage {
    /**
     * The rows of a data page.
     *
     * @param started how many rows start in the page
     * @param continues whether the page begins with the rest of a row from an earlier page
     */
    record Rows(int started, boolean continues) {}

    private final PageHeader header;
    private final byte[] body;
    private final PageCodec codec;

    /** Reads the body that follows a header, and checks its checksum if it has one. */
    StoredPage(PageHeader header, ReadAheadStream in, PageCodec codec) throws IOException {
        this.header = header;
        this.codec = codec;
        body = in.readExactly(header.getCompressed_page_size());
        if (header.isSetCrc()) {
            PageHeaders.requireChecksum(header, body, 0, body.length);
        }
    }

    /** The number of values in a data page, NULLs included. It is 0 for any other kind of page. */
    static int values(PageHeader header) {
        return header.getType() == PageType.DATA_PAGE
                ? header.getData_page_header().getNum_values()
                : header.getType() == PageType.DATA_PAGE_V2
                        ? header.getData_page_header_v2().getNum_values()
                        : 0;
    }

    DictionaryPage dictionary() throws IOException {
        return PageHeaders.dictionaryPage(header, BytesInput.from(decompress(0, true)));
    }

    DataPage data(ColumnDescriptor column, int firstRow, int rows) throws IOException {
        if (header.getType() == PageType.DATA_PAGE) {
            DataPageHeader page = header.getData_page_header();
            int levelKinds = Math.min(1, column.getMaxRepetitionLevel()) + Math.min(1, column.getMaxDefinitionLevel());
            SkippableValues values = SkippableValues.of(
                    column, PageHeaders.encoding(page.getEncoding()), decompress(0, true), levelKinds);
            return PageHeaders.dataPage(page, values.bytes(), values.encoding(), firstRow, rows);
        }
        DataPageHeaderV2 page = header.getData_page_header_v2();
        int repetitions = page.getRepetition_levels_byte_length();
        int definitions = page.getDefinition_levels_byte_length();
        SkippableValues values = SkippableValues.of(
                column,
                PageHeaders.encoding(page.getEncoding()),
                decompress(repetitions + definitions, page.isIs_compressed()),
                0);
        return DataPageV2.uncompressed(
                rows,
                page.getNum_nulls(),
                page.getNum_values(),
                firstRow,
                BytesInput.from(body, 0, repetitions),
                BytesInput.from(body, repetitions, definitions),
                values.encoding(),
                values.bytes(),
                null);
    }

    /**
     * Counts the rows in a page of a repeated column. It reads the repetition levels, because the header has no
     * reliable row count.
     */
    Rows rows(ColumnDescriptor column) throws IOException {
        // In a version 1 page, the levels are compressed together with the values, and are preceded by their length.
        InputStream encoded = header.getType() == PageType.DATA_PAGE
                ? new ByteArrayInputStream(decompress(0, true), Integer.BYTES, header.getUncompressed_page_size())
                : new ByteArrayInputStream(body);
        RunLengthBitPackingHybridDecoder levels = new RunLengthBitPackingHybridDecoder(
                BytesUtils.getWidthFromMaxInt(column.getMaxRepetitionLevel()), encoded);
        boolean continues = levels.readInt() != 0;
        int started = continues ? 0 : 1;
        for (int left = values(header) - 1; left > 0; left--) {
            started += levels.readInt() == 0 ? 1 : 0;
        }
        return new Rows(started, continues);
    }

    /**
     * Decompresses the body, leaving out its first {@code from} bytes. Those hold the levels of a version 2 page, which
     * are never compressed.
     */
    private byte[] decompress(int from, boolean compressed) throws IOException {
        if (!compressed || codec.getCodecName() == CompressionCodecName.UNCOMPRESSED) {
            return from == 0 ? body : Arrays.copyOfRange(body, from, body.length);
        }
        byte[] decompressed = new byte[header.getUncompressed_page_size() - from];
        if (decompressed.length > 0) {
            codec.decompress(body, from, body.length - from, decompressed, decompressed.length);
        }
        return decompressed;
    }
}
