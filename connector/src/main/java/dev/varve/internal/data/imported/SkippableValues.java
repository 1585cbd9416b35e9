package dev.varve.internal.data.imported;

import dev.varve.internal.data.parquet.DeltaEncodedPages;
import dev.varve.internal.data.parquet.PageCursor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.values.deltastrings.DeltaByteArrayReader;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * A page's content in an encoding that lets Spark's decoder skip rows. The decoder loses its place when it skips
 * delta-encoded integers, and cannot skip prefix-encoded values of a fixed length. Both are rewritten in the plain
 * encoding.
 */
record SkippableValues(BytesInput bytes, Encoding encoding) {
    /**
     * Rewrites a page if its encoding requires that. The page starts with {@code levelKinds} blocks of levels, each
     * preceded by its length. They are copied unchanged.
     */
    static SkippableValues of(ColumnDescriptor column, Encoding stored, byte[] page, int levelKinds)
            throws IOException {
        PrimitiveTypeName type = column.getPrimitiveType().getPrimitiveTypeName();
        try {
            if (stored == Encoding.DELTA_BINARY_PACKED && page.length > 0) {
                ByteBuffer plain = new DeltaEncodedPages(column)
                        .toPlain(
                                Arrays.copyOf(page, page.length + PageCursor.PADDING),
                                DeltaEncodedPages.levelBytes(page, levelKinds));
                return new SkippableValues(BytesInput.from(plain), Encoding.PLAIN);
            } else if (stored == Encoding.DELTA_BYTE_ARRAY
                    && type == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                    && page.length > 0) {
                return new SkippableValues(
                        expandPrefixes(page, DeltaEncodedPages.levelBytes(page, levelKinds)), Encoding.PLAIN);
            }
        } catch (IndexOutOfBoundsException | ArithmeticException | ParquetDecodingException e) {
            throw new IOException("its deltas cannot be decoded", e);
        }
        // A page that holds only NULLs may be empty, without even the header of its encoding.
        return new SkippableValues(
                BytesInput.from(page), page.length == 0 && !stored.usesDictionary() ? Encoding.PLAIN : stored);
    }

    private static BytesInput expandPrefixes(byte[] page, int levels) throws IOException {
        // The header holds the block size, the number of mini-blocks, and then the number of values.
        InputStream header = new ByteArrayInputStream(page, levels, page.length);
        BytesUtils.readUnsignedVarInt(header);
        BytesUtils.readUnsignedVarInt(header);
        int count = BytesUtils.readUnsignedVarInt(header);
        DeltaByteArrayReader values = new DeltaByteArrayReader();
        values.initFromPage(count, ByteBufferInputStream.wrap(ByteBuffer.wrap(page, levels, page.length - levels)));
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        plain.write(page, 0, levels);
        for (int i = 0; i < count; i++) {
            values.readBytes().writeTo(plain);
        }
        return BytesInput.from(plain.toByteArray());
    }
}
