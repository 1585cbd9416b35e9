package dev.varve.internal.data.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Rewrites delta-encoded integers as plain ones. Spark's decoder copies and skips plain values in bulk. Its delta
 * decoder is also wrong when rows are skipped: after a read of no values it repeats the page's first.
 */
public final class DeltaPages {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    /** A page's buffer must have this many spare bytes after its end, since values are fetched a word at a time. */
    public static final int PADDING = 16;

    private final int width;
    private byte[] plain = new byte[0];
    private int at;

    /** The column must hold 32-bit or 64-bit integers. */
    public DeltaPages(ColumnDescriptor column) {
        width = column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT32
                ? Integer.BYTES
                : Long.BYTES;
    }

    /**
     * The page with plain values, valid until the next call.
     *
     * @param levels how many leading bytes are repetition and definition levels, which stay as they are
     */
    public ByteBuffer toPlain(byte[] page, int levels) {
        at = levels;
        int blockValues = (int) varint(page);
        int miniBlocks = (int) varint(page);
        int perMiniBlock = blockValues / miniBlocks;
        int end = Math.toIntExact(levels + varint(page) * width);
        long value = zigzag(page);
        if (plain.length < end + Long.BYTES) {
            plain = new byte[end + Long.BYTES];
        }
        System.arraycopy(page, 0, plain, 0, levels);
        LONGS.set(plain, levels, value);
        for (int out = levels + width; out < end; ) {
            long least = zigzag(page);
            int widths = at;
            at += miniBlocks;
            for (int block = 0; block < miniBlocks && out < end; block++) {
                int stop = Math.min(end, out + perMiniBlock * width);
                value = unpack(page, page[widths + block], least, value, out, stop);
                at += page[widths + block] * perMiniBlock / Byte.SIZE;
                out = stop;
            }
        }
        return ByteBuffer.wrap(plain, 0, end);
    }

    /** How many bytes the levels of a version 1 page take, given how many kinds of level its column has. */
    public static int levelBytes(byte[] page, int kinds) {
        int length = 0;
        for (int i = 0; i < kinds; i++) {
            length += Integer.BYTES + (int) INTS.get(page, length);
        }
        return length;
    }

    /** A narrow value is written as a long too; the next one overwrites its high half. */
    private long unpack(byte[] page, int bits, long least, long previous, int from, int to) {
        long mask = bits == Long.SIZE ? -1 : (1L << bits) - 1;
        long value = previous;
        for (int out = from, bit = 0; out < to; out += width, bit += bits) {
            long word = (long) LONGS.get(page, at + (bit >>> 3)) >>> (bit & 7);
            if (bits + (bit & 7) > Long.SIZE) {
                word |= (long) page[at + (bit >>> 3) + Long.BYTES] << (Long.SIZE - (bit & 7));
            }
            value += least + (word & mask);
            LONGS.set(plain, out, value);
        }
        return value;
    }

    private long varint(byte[] page) {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = page[at++];
            value |= (long) (part & 0x7F) << shift;
            if (part >= 0) {
                return value;
            }
        }
    }

    private long zigzag(byte[] page) {
        long folded = varint(page);
        return (folded >>> 1) ^ -(folded & 1);
    }
}
