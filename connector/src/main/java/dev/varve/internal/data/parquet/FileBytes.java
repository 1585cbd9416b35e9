package dev.varve.internal.data.parquet;

import dev.varve.VarveException;
import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.storage.FileSystems;
import dev.varve.internal.storage.MemoryCache;
import dev.varve.internal.storage.RangeReader;
import dev.varve.internal.storage.TablePaths;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Reads byte ranges of one file of a table. Every read of a data file or deletion file goes through this class. The
 * first read opens the file. {@link #close} closes it, and a later read opens it again.
 */
public final class FileBytes implements AutoCloseable {
    private final TableAccess table;
    private final Path path;
    private final long size;
    private final Prefetcher prefetcher;
    private final MemoryCache cache;
    private boolean keepsWhole;
    private @Nullable RangeReader storage;
    private byte @Nullable [] wholeFile;

    /** A file from which nothing is fetched ahead. */
    public FileBytes(TableAccess table, Path path, long size) {
        this(table, path, size, new Prefetcher(0, new ReadCounts()));
    }

    public FileBytes(TableAccess table, Path path, long size, Prefetcher prefetcher) {
        this.table = table;
        this.path = path;
        this.size = size;
        this.prefetcher = prefetcher;
        cache = table.caches()
                        && FileSystems.isRemote(path)
                        && TablePaths.begun(path.toString()).isPresent()
                ? MemoryCache.INDEXES
                : MemoryCache.NONE;
    }

    /** Makes the first read fetch the entire file, so that later reads are served from memory. */
    public void keepWhole() {
        keepsWhole = true;
    }

    /**
     * Reads a footer or a bitmap, and checks it against the checksum that the table records. The caller must not change
     * the result. It is cached if the file is remote and has a name that Varve chose, which no other file ever has.
     */
    public byte[] read(ByteRange range) {
        return cache.get(
                List.of(path, range),
                () -> {
                    requireInside(range.offset(), range.length());
                    byte[] bytes = new byte[range.length()];
                    read(range.offset(), bytes, bytes.length);
                    if (!ByteRange.of(range.offset(), bytes).equals(range)) {
                        throw corrupt("it does not match the checksum that the table records", null);
                    }
                    return bytes;
                },
                bytes -> bytes.length);
    }

    /** What {@link #read(ByteRange)} would fetch: nothing if the range is cached. */
    public List<Prefetcher.Range> uncached(ByteRange range) {
        return cache.find(List.of(path, range)).isPresent()
                ? List.of()
                : List.of(range(range.offset(), range.length()));
    }

    public Prefetcher.Range range(long offset, long length) {
        return new Prefetcher.Range(this, offset, offset + length);
    }

    public void read(long offset, byte[] target, int length) {
        requireInside(offset, length);
        if (!keepsWhole) {
            prefetcher.read(this, offset, target, length);
            return;
        }
        if (wholeFile == null) {
            byte[] all = new byte[(int) size];
            prefetcher.read(this, 0, all, all.length);
            wholeFile = all;
            close();
        }
        System.arraycopy(wholeFile, (int) offset, target, 0, length);
    }

    /** Whether a byte has been fetched ahead, so that the reader gains nothing by reading further than it needs. */
    public boolean isPrefetched(long offset) {
        return prefetcher.holds(this, offset);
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
        if (storage != null) {
            storage.close();
            storage = null;
        }
    }

    long size() {
        return size;
    }

    RangeReader storage() {
        if (storage == null) {
            storage = new RangeReader(table.fileSystem(path), path, size);
        }
        return storage;
    }

    private void requireInside(long offset, int length) {
        if (offset < 0 || length < 0 || offset + length > size) {
            throw corrupt("it refers to bytes past its end", null);
        }
    }
}
