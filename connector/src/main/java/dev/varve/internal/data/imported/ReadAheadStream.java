package dev.varve.internal.data.imported;

import dev.varve.internal.data.parquet.ReadBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * A seekable stream over a file. With each seek, the caller says how far it expects to read, and the stream fetches
 * that far in one request.
 */
final class ReadAheadStream extends InputStream {
    /** The smallest fetch. It is large enough for most page headers. */
    static final int MIN_FETCH_BYTES = 1024;

    private final ReadBuffer buffer;
    private final long limit;
    private long position;
    private long expectedEnd;

    /** The stream ends at {@code limit}. */
    ReadAheadStream(ReadBuffer buffer, long limit) {
        this.buffer = buffer;
        this.limit = limit;
    }

    /** Moves to {@code offset}. The next fetch reads at least up to {@code end}. */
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

    /** Reads exactly {@code length} bytes into a new array. */
    byte[] readExactly(int length) throws IOException {
        if (length < 0 || length > limit - position) {
            throw new EOFException("it lies outside the file");
        }
        byte[] bytes = new byte[length];
        readNBytes(bytes, 0, length);
        if (position >= buffer.end()) {
            buffer.dropIfHuge();
        }
        return bytes;
    }

    private boolean fill(int wanted) {
        if (position >= limit) {
            return false;
        }
        if (!buffer.holds(position, position + 1)) {
            buffer.fetch(
                    position,
                    Math.min(
                            limit,
                            Math.max(
                                    expectedEnd,
                                    position + Math.max(wanted, expectedEnd > position ? 1 : MIN_FETCH_BYTES))));
        }
        return true;
    }
}
