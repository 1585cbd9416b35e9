package dev.varve.internal.data.search;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Finds the {@link Tokens} of the texts in one block of rows. It looks at eight bytes at a time. Most tokens of a log line
 * were also in the lines before, so it remembers the short ones that it has reported, and passes over them.
 */
final class TokenScanner {
    interface Listener {
        /** The token is valid only during the call. It may have been reported before. */
        void found(byte[] token, int length);
    }

    private static final VarHandle EIGHT_BYTES =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;
    /** A multiplication by this moves the lowest bit of each byte into the highest byte. */
    private static final long GATHER_BITS = 0x0102040810204080L;

    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
    private static final int RECENT_SLOT_BITS = 11;
    private static final int PADDING = 2 * Long.SIZE;

    private final Listener listener;
    /** Each slot is two longs: the bytes of a token as the text had them, followed by zeros. */
    private final long[] recent = new long[2 << RECENT_SLOT_BITS];
    /** The current text, followed by zeros. */
    private byte[] padded = new byte[0];

    private byte[] token = new byte[Long.SIZE];

    TokenScanner(Listener listener) {
        this.listener = listener;
    }

    /** Begins a new block, for which every token must be reported again. */
    void forget() {
        Arrays.fill(recent, 0);
    }

    void scan(byte[] text) {
        if (padded.length < text.length + PADDING) {
            padded = new byte[text.length + PADDING];
        }
        System.arraycopy(text, 0, padded, 0, text.length);
        Arrays.fill(padded, text.length, text.length + PADDING, (byte) 0);
        int start = -1;
        for (int window = 0; window <= text.length; window += Long.SIZE) {
            long inToken = 0;
            for (int offset = 0; offset < Long.SIZE; offset += Long.BYTES) {
                inToken |= tokenBits((long) EIGHT_BYTES.get(padded, window + offset)) << offset;
            }
            long afterToken = (inToken << 1) | (start < 0 ? 0 : 1);
            for (long edges = inToken ^ afterToken; edges != 0; edges &= edges - 1) {
                int edge = window + Long.numberOfTrailingZeros(edges);
                if (start >= 0 && !isRecent(start, edge - start)) {
                    report(start, edge - start);
                }
                start = start < 0 ? edge : -1;
            }
        }
    }

    /** One bit for each of eight bytes, which is set if the byte is no delimiter. */
    private static long tokenBits(long bytes) {
        long ascii = bytes & (0x7F * EACH_BYTE);
        long highBits = bytes | between(ascii, '0', '9') | between(ascii | (0x20 * EACH_BYTE), 'a', 'z');
        return (((highBits >>> 7) & EACH_BYTE) * GATHER_BITS) >>> 56;
    }

    /** Sets the highest bit of each byte that lies in a range. The bytes must be ASCII, so that no sum carries over. */
    private static long between(long ascii, char first, char last) {
        return (ascii + (0x80 - first) * EACH_BYTE) & ~(ascii + (0x7F - last) * EACH_BYTE);
    }

    /** Also remembers the token. No token has a zero byte, so the two longs tell it from every other. */
    private boolean isRecent(int start, int length) {
        if (length > 2 * Long.BYTES) {
            return false;
        }
        long head = firstBytes(start, Math.min(length, Long.BYTES));
        long tail = firstBytes(start + Long.BYTES, Math.max(0, length - Long.BYTES));
        int slot = 2 * (int) (((head + 31 * tail) * GOLDEN_RATIO) >>> (Long.SIZE - RECENT_SLOT_BITS));
        if (recent[slot] == head && recent[slot + 1] == tail) {
            return true;
        }
        recent[slot] = head;
        recent[slot + 1] = tail;
        return false;
    }

    /** Shifts in two steps, because Java takes a shift by 64 for a shift by 0. */
    private long firstBytes(int start, int count) {
        return (long) EIGHT_BYTES.get(padded, start) & ~(-1L << (4 * count) << (4 * count));
    }

    private void report(int start, int length) {
        if (token.length < length) {
            token = new byte[length];
        }
        for (int i = 0; i < length; i++) {
            token[i] = Tokens.inToken(padded[start + i]);
        }
        listener.found(token, length);
    }
}
