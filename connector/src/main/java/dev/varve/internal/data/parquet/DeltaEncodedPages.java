package dev.varve.internal.data.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Rewrites a page of delta-encoded integers in the plain encoding, before Spark decodes it. Spark's decoder copies and
 * skips plain values in bulk, which is faster. Its delta decoder also returns wrong values when rows are skipped: after
 * a read of zero values, it returns the page's first value again.
 */
public final class DeltaEncodedPages {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    /** A page's buffer must have this many spare bytes after its end, since values are fetched a word at a time. */
    public static final int PADDING = 16;

    private final int valueBytes;
    private byte[] plain = new byte[0];
    private int readOffset;

    /** The column must hold 32-bit or 64-bit integers. */
    public DeltaEncodedPages(ColumnDescriptor column) {
        valueBytes = column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT32
                ? Integer.BYTES
                : Long.BYTES;
    }

    /**
     * Returns the page with plain values. The next call overwrites the result.
     *
     * @param levelBytes how many leading bytes hold repetition and definition levels, which are copied unchanged
     */
    public ByteBuffer toPlain(byte[] page, int levelBytes) {
        readOffset = levelBytes;
        int blockValues = (int) readVarint(page);
        int miniBlocks = (int) readVarint(page);
        int perMiniBlock = blockValues / miniBlocks;
        int end = Math.toIntExact(levelBytes + readVarint(page) * valueBytes);
        long value = readZigzag(page);
        if (plain.length < end + Long.BYTES) {
            plain = new byte[end + Long.BYTES];
        }
        System.arraycopy(page, 0, plain, 0, levelBytes);
        LONGS.set(plain, levelBytes, value);
        for (int out = levelBytes + valueBytes; out < end; ) {
            long minDelta = readZigzag(page);
            int bitWidthsOffset = readOffset;
            readOffset += miniBlocks;
            for (int block = 0; block < miniBlocks && out < end; block++) {
                int stop = Math.min(end, out + perMiniBlock * valueBytes);
                value = unpack(page, page[bitWidthsOffset + block], minDelta, value, out, stop);
                readOffset += page[bitWidthsOffset + block] * perMiniBlock / Byte.SIZE;
                out = stop;
            }
        }
        return ByteBuffer.wrap(plain, 0, end);
    }

    /**
     * How many bytes the levels of a version 1 page take. {@code kinds} is 0, 1 or 2: it counts which of repetition
     * levels and definition levels the column has.
     */
    public static int levelBytes(byte[] page, int kinds) {
        int length = 0;
        for (int i = 0; i < kinds; i++) {
            length += Integer.BYTES + (int) INTS.get(page, length);
        }
        return length;
    }

    /**
     * Decodes one mini-block and returns its last value. A 32-bit value is written as a long too, and the next value
     * overwrites its high half.
     */
    private long unpack(byte[] page, int bits, long minDelta, long previous, int from, int to) {
        long mask = bits == Long.SIZE ? -1 : (1L << bits) - 1;
        long value = previous;
        for (int out = from, bit = 0; out < to; out += valueBytes, bit += bits) {
            long word = (long) LONGS.get(page, readOffset + (bit >>> 3)) >>> (bit & 7);
            if (bits + (bit & 7) > Long.SIZE) {
                word |= (long) page[readOffset + (bit >>> 3) + Long.BYTES] << (Long.SIZE - (bit & 7));
            }
            value += minDelta + (word & mask);
            LONGS.set(plain, out, value);
        }
        return value;
    }

    private long readVarint(byte[] page) {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = page[readOffset++];
            value |= (long) (part & 0x7F) << shift;
            if (part >= 0) {
                return value;
            }
        }
    }

    private long readZigzag(byte[] page) {
        long encoded = readVarint(page);
        return (encoded >>> 1) ^ -(encoded & 1);
    }
}
