package dev.varve.internal.data.imported;

import dev.varve.internal.data.parquet.FileBytes;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** A stream over a file that can seek, and fetches as far ahead as its user expects to read. */
final class ReadAheadStream extends InputStream {
    /** Enough for most page headers. */
    private static final int LEAST_FETCH = 1024;
    /** A larger buffer was made for one huge page, and goes once that is taken. */
    private static final int LARGEST_KEPT = 4 << 20;

    private final FileBytes bytes;
    private final long limit;
    private byte[] buffer = new byte[0];
    private long bufferFrom;
    private long bufferTo;
    private long position;
    private long expectedEnd;

    /** The stream ends at {@code limit}. */
    ReadAheadStream(FileBytes bytes, long limit) {
        this.bytes = bytes;
        this.limit = limit;
    }

    /** Moves to {@code offset}. The next fetch takes in everything before {@code end}. */
    void seek(long offset, long end) {
        position = offset;
        expectedEnd = end;
    }

    int bufferBytes() {
        return buffer.length;
    }

    long position() {
        return position;
    }

    @Override
    public int read() {
        return fill(1) ? Byte.toUnsignedInt(buffer[(int) (position++ - bufferFrom)]) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        if (length == 0) {
            return 0;
        } else if (!fill(length)) {
            return -1;
        }
        int count = (int) Math.min(length, bufferTo - position);
        System.arraycopy(buffer, (int) (position - bufferFrom), target, offset, count);
        position += count;
        return count;
    }

    /** Exactly {@code length} bytes, in an array of their own. */
    byte[] take(int length) throws IOException {
        if (length < 0 || length > limit - position) {
            throw new EOFException("it lies outside the file");
        }
        byte[] taken = new byte[length];
        readNBytes(taken, 0, length);
        if (buffer.length > LARGEST_KEPT && position >= bufferTo) {
            buffer = new byte[0];
            bufferTo = bufferFrom;
        }
        return taken;
    }

    private boolean fill(int wanted) {
        if (position >= limit) {
            return false;
        }
        if (position < bufferFrom || position >= bufferTo) {
            int length =
                    (int) (Math.min(limit, Math.max(expectedEnd, position + Math.max(wanted, LEAST_FETCH))) - position);
            buffer = buffer.length >= length ? buffer : new byte[length];
            bytes.read(position, buffer, length);
            bufferFrom = position;
            bufferTo = position + length;
        }
        return true;
    }
}
