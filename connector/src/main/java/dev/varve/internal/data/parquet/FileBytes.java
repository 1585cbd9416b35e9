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

/** Random access to one file of a table. The stream opens on demand, and {@link #close} only lets go of it for now. */
public final class FileBytes implements AutoCloseable {
    private final TableAccess table;
    private final Path path;
    private final long size;
    private final boolean keepWhole;
    private @Nullable FSDataInputStream stream;
    private byte @Nullable [] whole;

    /** With {@code keepWhole}, the first read fetches the entire file and no later one touches storage. */
    public FileBytes(TableAccess table, Path path, long size, boolean keepWhole) {
        this.table = table;
        this.path = path;
        this.size = size;
        this.keepWhole = keepWhole;
    }

    /** The bytes of an extent, checked against its checksum. */
    public byte[] read(ByteRange extent) {
        requireInside(extent.offset(), extent.length());
        byte[] bytes = new byte[extent.length()];
        read(extent.offset(), bytes, bytes.length);
        if (!ByteRange.of(extent.offset(), bytes).equals(extent)) {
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
        if (whole == null) {
            byte[] all = new byte[(int) size];
            fetch(0, all, all.length);
            whole = all;
            close();
        }
        System.arraycopy(whole, (int) offset, target, 0, length);
    }

    public VarveException corrupt(String why, @Nullable Throwable cause) {
        return FileErrors.corrupt(path.toString(), why, cause);
    }

    public VarveException damagedPage(ColumnChunkMetaData chunk, Exception cause) {
        return corrupt("a page of " + chunk.getPath().toDotString() + " is damaged (" + cause.getMessage() + ")", cause);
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
