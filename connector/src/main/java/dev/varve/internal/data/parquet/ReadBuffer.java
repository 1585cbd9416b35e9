package dev.varve.internal.data.parquet;

/**
 * The range of a file that was last fetched for one column. Readers of Varve's files and of imported files choose which
 * range to fetch, and take their data pages from this buffer.
 */
public final class ReadBuffer {
    private static final int MAX_RETAINED_BYTES = 4 << 20;

    private final FileBytes file;
    private final long maxRetainedBytes;
    private byte[] bytes = new byte[0];
    private long start;
    private long end;

    public ReadBuffer(FileBytes file, int readAheadBytes) {
        this.file = file;
        maxRetainedBytes = Math.max(MAX_RETAINED_BYTES, 2L * readAheadBytes);
    }

    /** Whether the buffer holds the file's bytes {@code [from, to)}. */
    public boolean holds(long from, long to) {
        return from >= start && to <= end;
    }

    /** Replaces the content with the file's bytes {@code [from, to)}, in one read. */
    public void fetch(long from, long to) {
        int length = (int) (to - from);
        bytes = PageCodec.ensureCapacity(bytes, length);
        file.read(from, bytes, length);
        start = from;
        end = to;
    }

    /** The buffer's own array, which the next fetch may overwrite. */
    public byte[] array() {
        return bytes;
    }

    /** The index in {@link #array} of the byte at a file offset. */
    public int indexOf(long offset) {
        return (int) (offset - start);
    }

    /** The file offset after the last byte that the buffer holds. */
    public long end() {
        return end;
    }

    /** Drops the array and its content if one huge page made it much larger than reading ahead needs. */
    public void dropIfHuge() {
        if (bytes.length > maxRetainedBytes) {
            bytes = new byte[0];
            end = start;
        }
    }
}
