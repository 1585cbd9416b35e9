package dev.varve.internal.data.parquet;

import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.PageHeader;

/** Checks a stored page against its header, and builds the page objects that Spark's decoder takes. */
public final class PageHeaders {
    private PageHeaders() {}

    /** Fails unless a page's stored body matches the checksum in its header. */
    public static void requireChecksum(PageHeader header, byte[] bytes, int offset, int length) throws IOException {
        CRC32 crc = new CRC32();
        crc.update(bytes, offset, length);
        if ((int) crc.getValue() != header.getCrc()) {
            throw new IOException("checksum mismatch");
        }
    }

    public static DictionaryPage dictionaryPage(PageHeader header, BytesInput content) {
        return new DictionaryPage(
                content,
                header.getDictionary_page_header().getNum_values(),
                encoding(header.getDictionary_page_header().getEncoding()));
    }

    /** A version 1 page. Its {@code values} encoding differs from the header's if the caller has rewritten the values. */
    public static DataPageV1 dataPage(
            DataPageHeader header, BytesInput content, Encoding values, long firstRow, int rows) {
        return new DataPageV1(
                content,
                header.getNum_values(),
                (int) content.size(),
                firstRow,
                rows,
                null,
                encoding(header.getRepetition_level_encoding()),
                encoding(header.getDefinition_level_encoding()),
                values);
    }

    public static Encoding encoding(org.apache.parquet.format.Encoding stored) {
        return Encoding.valueOf(stored.name());
    }
}
