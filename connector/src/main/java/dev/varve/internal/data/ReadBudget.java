package dev.varve.internal.data;

import dev.varve.internal.types.Field;
import java.io.Serializable;
import java.util.List;

/**
 * The memory that a reader may use. The limits count decoded bytes, because neither a row count nor a compressed size
 * tells how large a batch will be. However small the budget is, a reader holds at least one row, and one page and the
 * dictionary of each column.
 *
 * @param batchRows the maximum number of rows in a batch
 * @param batchBytes the maximum decoded size of a batch that has more than one row
 * @param readAheadBytes the maximum number of stored bytes that one request fetches ahead of the decoder, for one
 *     column
 * @param taskBytes the maximum heap that all readers of a merge hold together
 */
public record ReadBudget(int batchRows, long batchBytes, int readAheadBytes, long taskBytes) implements Serializable {
    /** The approximate size of a cell in a vector, not counting the content of a string or binary value. */
    public static final int CELL_BYTES = 16;
    /**
     * The most heap that one decoded byte takes. A vector doubles when it grows, and keeps a NULL flag for each byte.
     */
    public static final int HEAP_PER_BYTE = 4;

    public static final ReadBudget DEFAULT = new ReadBudget(4096, 8 << 20, 1 << 20, 64 << 20);

    private static final long MAX_PREFETCH_BYTES = 64 << 20;

    /** A reader of more columns than this reads less far ahead in each. */
    private static final int FULL_READ_AHEAD_COLUMNS = 16;

    /** The decoded size of a row of these fields whose strings, lists and maps are all empty. */
    public static long minRowBytes(List<Field> fields) {
        long bytes = 0;
        for (Field field : fields) {
            bytes += CELL_BYTES + minRowBytes(field.type().children());
        }
        return bytes;
    }

    /**
     * The budget of one of several readers that are open together. Its batches may take only half of its share of the
     * heap, which leaves the other half for pages.
     */
    public ReadBudget sharedBy(int readers) {
        long share = taskBytes / readers;
        return new ReadBudget(
                batchRows, Math.min(batchBytes, share / (2 * HEAP_PER_BYTE)), readAheadBytes / readers, share);
    }

    /** The most bytes of remote files that a reader holds before it decodes them. They do not count as held by a merge. */
    public long prefetchBytes() {
        return Math.min(MAX_PREFETCH_BYTES, taskBytes / 4);
    }

    public ReadBudget withBatchBytes(long bytes) {
        return new ReadBudget(batchRows, bytes, readAheadBytes, taskBytes);
    }

    /**
     * The budget for reading at most {@code rows} rows of some columns. The caller must give its vectors room for the
     * {@code batchRows} of the result.
     */
    public ReadBudget forColumns(List<Field> columns, int rows) {
        long rowBytes = Math.max(CELL_BYTES, minRowBytes(columns));
        long vectors = rowBytes / CELL_BYTES;
        return new ReadBudget(
                (int) Math.max(1, Math.min(Math.min(batchRows, rows), batchBytes / rowBytes)),
                batchBytes,
                (int) Math.min(readAheadBytes, (long) readAheadBytes * FULL_READ_AHEAD_COLUMNS / vectors),
                taskBytes);
    }
}
