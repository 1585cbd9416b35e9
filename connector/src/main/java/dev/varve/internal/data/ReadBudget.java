package dev.varve.internal.data;

import dev.varve.internal.types.Field;
import java.io.Serializable;
import java.util.List;

/**
 * The memory that a reader may use. It counts decoded bytes, since rows and compressed sizes say nothing of those. Whatever the
 * budget, a reader holds one row, and one page and the dictionary of each column.
 *
 * @param batchRows the most rows in a batch
 * @param batchBytes the most decoded bytes in a batch of more than one row
 * @param readAheadBytes the most stored bytes that one request fetches ahead of the decoder, for one column
 * @param taskBytes the most heap that the readers of a merge hold together
 */
public record ReadBudget(int batchRows, long batchBytes, int readAheadBytes, long taskBytes) implements Serializable {
    /** About what a cell takes in a vector, apart from the bytes of text or binary. */
    public static final int CELL_BYTES = 16;
    /** A vector doubles when it grows and keeps a NULL flag for each byte, so a decoded byte takes up to this many. */
    public static final int HEAP_PER_BYTE = 4;

    public static final ReadBudget DEFAULT = new ReadBudget(4096, 8 << 20, 1 << 20, 64 << 20);

    /** A reader of more columns than this reads less far ahead in each. */
    private static final int FULL_READ_AHEAD_COLUMNS = 16;

    /** What a row of these fields takes if its texts, lists and maps are empty. */
    public static long leastRowBytes(List<Field> fields) {
        long bytes = 0;
        for (Field field : fields) {
            bytes += CELL_BYTES + leastRowBytes(field.type().children());
        }
        return bytes;
    }

    /** The budget of one of several readers that are open together. Half of its share is left for pages. */
    public ReadBudget sharedBy(int readers) {
        long share = taskBytes / readers;
        return new ReadBudget(
                batchRows, Math.min(batchBytes, share / (2 * HEAP_PER_BYTE)), readAheadBytes / readers, share);
    }

    public ReadBudget withBatchBytes(long bytes) {
        return new ReadBudget(batchRows, bytes, readAheadBytes, taskBytes);
    }

    /** The budget for reading at most {@code rows} rows of some columns. Their vectors need room for its {@code batchRows}. */
    public ReadBudget forColumns(List<Field> columns, int rows) {
        long rowBytes = Math.max(CELL_BYTES, leastRowBytes(columns));
        long vectors = rowBytes / CELL_BYTES;
        return new ReadBudget(
                (int) Math.max(1, Math.min(Math.min(batchRows, rows), batchBytes / rowBytes)),
                batchBytes,
                (int) Math.min(readAheadBytes, (long) readAheadBytes * FULL_READ_AHEAD_COLUMNS / vectors),
                taskBytes);
    }
}
