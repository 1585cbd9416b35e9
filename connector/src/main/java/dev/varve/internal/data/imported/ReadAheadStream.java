package dev.varve.internal.data.imported;

import dev.varve.internal.data.parquet.ReadBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** A stream over a file that can seek, and fetches as far ahead as its user expects to read. */
final class ReadAheadStream extends InputStream {
    /** Enough for most page headers. */
    private static final int LEAST_FETCH = 1024;
    private final ReadBuffer buffer;
    private final long limit;
    private long position;
    private long expectedEnd;

    /** The stream ends at {@code limit}. */
    ReadAheadStream(ReadBuffer buffer, long limit) {
        this.buffer = buffer;
        this.limit = limit;
    }

    /** Moves to {@code offset}. The next fetch takes in everything before {@code end}. */
    void seek(long offset, long end) {
        position = offset;
        expectedEnd = end;
    }

    int bufferBytes() {
        return buffer.array().length;
    }

    long position() {
        return position;
    }

    @Override
    public int read() {
        return fill(1) ? Byte.toUnsignedInt(buffer.array()[buffer.indexOf(position++)]) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        if (length == 0) {
            return 0;
        } else if (!fill(length)) {
            return -1;
        }
        int count = (int) Math.min(length, buffer.end() - position);
        System.arraycopy(buffer.array(), buffer.indexOf(position), target, offset, count);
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
        if (position >= buffer.end()) {
            buffer.dropIfHuge();
        }
        return taken;
    }

    private boolean fill(int wanted) {
        if (position >= limit) {
            return false;
        }
        if (!buffer.holds(position, position + 1)) {
            buffer.fetch(position, Math.min(limit, Math.max(expectedEnd, position + Math.max(wanted, LEAST_FETCH))));
        }
        return true;
    }
}
