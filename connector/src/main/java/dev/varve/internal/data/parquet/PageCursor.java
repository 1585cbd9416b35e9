package dev.varve.internal.data.parquet;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.BytesInput;

/** A place in a decompressed page, from which it reads the little-endian forms in which Parquet stores numbers. */
public final class PageCursor {
    /** A page's array must have this many spare bytes after its end, since values are fetched a word at a time. */
    public static final int PADDING = 16;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private final byte[] bytes;
    private int offset;

    PageCursor(byte[] bytes, int offset) {
        this.bytes = bytes;
        this.offset = offset;
    }

    /** Starts at the first byte of a page that {@link PageFetcher} supplied, without copying the page. */
    @SuppressWarnings({"deprecation", "ByteBufferBackingArray"})
    static PageCursor of(BytesInput page) throws IOException {
        ByteBuffer content = page.toByteBuffer();
        return new PageCursor(content.array(), content.arrayOffset() + content.position());
    }

    static long longAt(byte[] bytes, int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    static int intAt(byte[] bytes, int offset) {
        return (int) INTS.get(bytes, offset);
    }

    byte[] bytes() {
        return bytes;
    }

    int offset() {
        return offset;
    }

    /** Moves past this many bytes, and returns the offset of the first. */
    int take(int length) {
        offset += length;
        return offset - length;
    }

    /** Reads an unsigned number of at most 4 bytes. */
    int readInt(int length) {
        return (int) (longAt(bytes, take(length)) & ((1L << (length * Byte.SIZE)) - 1));
    }

    long readVarint() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = bytes[offset++];
            value |= (long) (part & 0x7F) << shift;
            if (part >= 0) {
                return value;
            }
        }
    }

    long readZigzag() {
        long encoded = readVarint();
        return (encoded >>> 1) ^ -(encoded & 1);
    }
}
