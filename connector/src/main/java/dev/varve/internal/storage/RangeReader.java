package dev.varve.internal.storage;

import dev.varve.internal.errors.FileErrors;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.jspecify.annotations.Nullable;

/**
 * Reads byte ranges of one file whose size is known. Several threads may read at once, each through its own stream.
 * Streams are kept for later reads, because on most kinds of storage it takes a request to open one.
 */
public final class RangeReader implements AutoCloseable {
    private final FileSystem fs;
    private final Path path;
    private final long size;
    private final Deque<FSDataInputStream> idle = new ArrayDeque<>();
    private boolean closed;

    public RangeReader(FileSystem fs, Path path, long size) {
        this.fs = fs;
        this.path = path;
        this.size = size;
    }

    /** Fills part of an array. A read that ends early is tried once more, because a connection may have been cut. */
    public void read(long offset, byte[] target, int targetOffset, int length) {
        try {
            try {
                readOnce(offset, target, targetOffset, length);
            } catch (EOFException e) {
                if (fs.getFileStatus(path).getLen() < offset + length) {
                    throw FileErrors.corrupt(
                            path.toString(), "it is shorter than the " + size + " bytes that the table records", e);
                }
                readOnce(offset, target, targetOffset, length);
            }
        } catch (IOException e) {
            throw TableFiles.isAbsence(fs, path, e)
                    ? FileErrors.missing(path.toString())
                    : TableFiles.failure("read", path, e);
        }
    }

    /** Closes the idle streams. A read that is running, or that comes later, closes its own. */
    @Override
    public synchronized void close() {
        closed = true;
        while (!idle.isEmpty()) {
            org.apache.hadoop.io.IOUtils.closeStream(idle.remove());
        }
    }

    private void readOnce(long offset, byte[] target, int targetOffset, int length) throws IOException {
        FSDataInputStream stream = takeIdle();
        if (stream == null) {
            stream = FileSystems.open(fs, path, size);
        }
        boolean kept = false;
        try {
            stream.readFully(offset, target, targetOffset, length);
            if (FileSystems.isRemote(path) && stream.hasCapability(StreamCapabilities.UNBUFFER)) {
                stream.unbuffer();
            }
            kept = keepIdle(stream);
        } finally {
            if (!kept) {
                org.apache.hadoop.io.IOUtils.closeStream(stream);
            }
        }
    }

    private synchronized @Nullable FSDataInputStream takeIdle() {
        return idle.poll();
    }

    private synchronized boolean keepIdle(FSDataInputStream stream) {
        return !closed && idle.add(stream);
    }
}
