package dev.varve.internal.data.parquet;

import dev.varve.VarveException;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.storage.TableFiles;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Reads byte ranges of one file of a table. Every read of a data file or deletion file goes through this class. The
 * first read opens the stream. {@link #close} closes it, and a later read opens it again.
 */
public final class FileBytes implements AutoCloseable {
    private final TableAccess table;
    private final Path path;
    private final long size;
    private final boolean keepWhole;
    private @Nullable FSDataInputStream stream;
    private byte @Nullable [] wholeFile;

    /** With {@code keepWhole}, the first read fetches the entire file, and later reads are served from memory. */
    public FileBytes(TableAccess table, Path path, long size, boolean keepWhole) {
        this.table = table;
        this.path = path;
        this.size = size;
        this.keepWhole = keepWhole;
    }

    /** Reads a range and checks it against the checksum that the table records. */
    public byte[] read(ByteRange range) {
        requireInside(range.offset(), range.length());
        byte[] bytes = new byte[range.length()];
        read(range.offset(), bytes, bytes.length);
        if (!ByteRange.of(range.offset(), bytes).equals(range)) {
            throw corrupt("it does not match the checksum that the table records", null);
        }
        return bytes;
    }

    public void read(long offset, byte[] target, int length) {
        requireInside(offset, length);
        if (!keepWhole) {
            fetch(offset, target, length);
            return;
        }
        if (wholeFile == null) {
            byte[] all = new byte[(int) size];
            fetch(0, all, all.length);
            wholeFile = all;
            close();
        }
        System.arraycopy(wholeFile, (int) offset, target, 0, length);
    }

    public VarveException corrupt(String why, @Nullable Throwable cause) {
        return FileErrors.corrupt(path.toString(), why, cause);
    }

    public VarveException damagedPage(ColumnChunkMetaData chunk, Exception cause) {
        return corrupt(
                "a page of " + chunk.getPath().toDotString() + " is damaged (" + cause.getMessage() + ")", cause);
    }

    @Override
    public void close() {
        FSDataInputStream open = stream;
        stream = null;
        try {
            if (open != null) {
                open.close();
            }
        } catch (IOException e) {
            throw TableFiles.failure("read", path, e);
        }
    }

    private void requireInside(long offset, int length) {
        if (offset < 0 || length < 0 || offset + length > size) {
            throw corrupt("it refers to bytes past its end", null);
        }
    }

    private void fetch(long offset, byte[] target, int length) {
        try {
            if (stream == null) {
                stream = table.fileSystem(path).open(path);
            }
            stream.readFully(offset, target, 0, length);
        } catch (FileNotFoundException e) {
            throw FileErrors.missing(path.toString());
        } catch (EOFException e) {
            throw corrupt("it is shorter than the " + size + " bytes that the table records", e);
        } catch (IOException e) {
            throw TableFiles.failure("read", path, e);
        }
    }
}
