package dev.varve.internal.data.parquet;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.TableAccess;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.storage.FileSystems;
import dev.varve.internal.storage.PendingWrites;
import dev.varve.internal.storage.TableFiles;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file that is being written in a table's directory. Its name is unique, so two task attempts never write the same
 * file. It can compute the checksum of a range of its bytes.
 */
public final class NewTableFile extends PositionOutputStream {
    private static final int BUFFER_BYTES = 1 << 16;

    private record Streams(FSDataOutputStream file, OutputStream buffered) {}

    private final String path;
    private final org.apache.hadoop.fs.Path absolute;
    private final @Nullable PendingWrites uploads;
    private final List<Runnable> endActions = new ArrayList<>();
    /** Null once the file is closed or abandoned. */
    private @Nullable Streams streams;

    private final CRC32C crc = new CRC32C();
    private long position;
    private long checksumStart = -1;

    public NewTableFile(TableAccess table, String suffix) throws IOException {
        this(table, suffix, null);
    }

    /** With {@code uploads}, closing a remote file only starts its upload, and the caller must wait for them. */
    public NewTableFile(TableAccess table, String suffix, @Nullable PendingWrites uploads) throws IOException {
        path = table.paths().newDataFile(suffix);
        absolute = table.paths().resolve(path);
        this.uploads = FileSystems.isRemote(absolute) ? uploads : null;
        try {
            FSDataOutputStream file = FileSystems.create(table.fileSystem(absolute), absolute, false);
            streams = new Streams(file, new BufferedOutputStream(file, BUFFER_BYTES));
        } catch (IOException | FSError e) {
            IOException failure = failure(e);
            try {
                table.fileSystem(absolute).delete(absolute, false);
            } catch (IOException | FSError also) {
                failure.addSuppressed(also);
            }
            throw failure;
        }
    }

    /** Runs an action once the file is closed or abandoned. */
    public void whenEnded(Runnable action) {
        endActions.add(action);
    }

    /** The path from the table's root. */
    public String path() {
        return path;
    }

    /** Writes the bytes and returns their offset, length and checksum. */
    public ByteRange writeChecksummed(byte[] bytes) throws IOException {
        ByteRange range = ByteRange.of(position, bytes);
        write(bytes);
        return range;
    }

    /**
     * Starts the range that {@link #checksummedRange} returns. Call it at most once, because the checksum is never
     * reset.
     */
    void startChecksum() {
        checksumStart = position;
    }

    ByteRange checksummedRange() {
        return new ByteRange(checksumStart, Math.toIntExact(position - checksumStart), (int) crc.getValue());
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public void write(int value) throws IOException {
        try {
            requireNonNull(streams).buffered().write(value);
        } catch (FSError e) {
            throw failure(e);
        }
        position++;
        if (checksumStart >= 0) {
            crc.update(value);
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            requireNonNull(streams).buffered().write(bytes, offset, length);
        } catch (FSError e) {
            throw failure(e);
        }
        position += length;
        if (checksumStart >= 0) {
            crc.update(bytes, offset, length);
        }
    }

    /**
     * Syncs the file to storage and closes it. Without the sync, a commit could survive a power cut while a file that
     * it names does not.
     */
    @Override
    public void close() throws IOException {
        Streams open = streams;
        if (open == null) {
            return;
        }
        try (Closeable abandonOnFailure = this::abandon) {
            open.buffered().flush();
            end();
        } catch (FSError e) {
            throw failure(e);
        }
        if (uploads == null) {
            syncAndClose(open.file());
            return;
        }
        uploads.start(position, () -> {
            try {
                syncAndClose(open.file());
            } catch (IOException e) {
                throw TableFiles.failure("write", absolute, e);
            }
        });
    }

    private void syncAndClose(FSDataOutputStream stream) throws IOException {
        try {
            FileSystems.finish(stream, new byte[0]);
        } catch (FSError e) {
            throw failure(e);
        }
    }

    /**
     * Stops writing the file, unless it is closed already. If the storage can abort an upload, as S3 can, the file is
     * never created.
     */
    public void abandon() throws IOException {
        Streams open = streams;
        if (open == null) {
            return;
        }
        end();
        try (FSDataOutputStream file = open.file()) {
            if (file.hasCapability(StreamCapabilities.ABORTABLE_STREAM)) {
                file.abort();
            }
        } catch (FSError e) {
            throw failure(e);
        }
    }

    private void end() {
        streams = null;
        endActions.forEach(Runnable::run);
        endActions.clear();
    }

    /**
     * Hadoop reports a failure of a local disk, such as a full disk, as an {@link Error}. This turns it into an
     * {@link IOException}, because callers do not clean up after an error.
     */
    private IOException failure(Throwable cause) {
        return cause instanceof IOException plain
                ? plain
                : new IOException("Cannot write " + path + ": " + cause.getMessage(), cause);
    }

    OutputFile asOutputFile() {
        return new OutputFile() {
            @Override
            public PositionOutputStream create(long blockSize) {
                return NewTableFile.this;
            }

            @Override
            public PositionOutputStream createOrOverwrite(long blockSize) {
                return NewTableFile.this;
            }

            @Override
            public boolean supportsBlockSize() {
                return false;
            }

            @Override
            public long defaultBlockSize() {
                return 0;
            }
        };
    }
}
