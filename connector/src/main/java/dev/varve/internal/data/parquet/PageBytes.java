package dev.varve.internal.data.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;

/** A growing array of bytes, with the little-endian forms in which Parquet stores numbers. */
final class PageBytes {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    /** Beyond this size, the array grows by a quarter and does not double. */
    private static final int LARGE_BYTES = 4 << 20;

    /** Always has 8 spare bytes after the content, so that a whole word can be read or written anywhere in it. */
    private byte[] bytes = new byte[64];

    private int size;

    /** Valid until more is added. */
    byte[] array() {
        return bytes;
    }

    int size() {
        return size;
    }

    void truncate(int length) {
        size = length;
    }

    BytesInput asInput() {
        return BytesInput.from(bytes, 0, size);
    }

    /** Adds bytes that the caller must fill, and returns their offset. */
    int extend(int length) {
        int offset = size;
        reserve(length);
        size += length;
        return offset;
    }

    void add(byte[] source, int offset, int length) {
        int target = extend(length);
        System.arraycopy(source, offset, bytes, target, length);
    }

    /** Adds the low {@code length} bytes of a number. */
    void add(long value, int length) {
        int offset = extend(length);
        LONGS.set(bytes, offset, value);
    }

    void addVarint(long value) {
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            add(rest | 0x80, 1);
        }
        add(rest, 1);
    }

    /**
     * Adds numbers of {@code bits} bits each, from the lowest bit up. The values must fit.
     *
     * @param padded how many numbers to add in all, which must be a multiple of 8. Those after {@code to} are 0.
     */
    void addPacked(long[] values, int from, int to, int bits, int padded) {
        int offset = extend(padded / Byte.SIZE * bits);
        long word = 0;
        int filled = 0;
        for (int i = from; i < to; i++) {
            word |= values[i] << filled;
            filled += bits;
            if (filled >= Long.SIZE) {
                LONGS.set(bytes, offset, word);
                offset += Long.BYTES;
                filled -= Long.SIZE;
                word = filled == 0 ? 0 : values[i] >>> (bits - filled);
            }
        }
        for (; offset < size; offset += Long.BYTES) {
            LONGS.set(bytes, offset, word);
            word = 0;
        }
    }

    int intAt(int offset) {
        return (int) INTS.get(bytes, offset);
    }

    void setInt(int offset, int value) {
        INTS.set(bytes, offset, value);
    }

    /** Up to 8 bytes as a number, with the first byte lowest and zeros in place of those beyond {@code length}. */
    long wordAt(int offset, int length) {
        long word = (long) LONGS.get(bytes, offset);
        return length >= Long.BYTES ? word : word & ((1L << (length * Byte.SIZE)) - 1);
    }

    private void reserve(int more) {
        long needed = (long) size + more + Long.BYTES;
        if (needed > bytes.length) {
            long grown = bytes.length + (bytes.length < LARGE_BYTES ? (long) bytes.length : bytes.length / 4L);
            bytes = Arrays.copyOf(bytes, Math.toIntExact(Math.max(needed, Math.min(grown, Integer.MAX_VALUE - 8))));
        }
    }
}
