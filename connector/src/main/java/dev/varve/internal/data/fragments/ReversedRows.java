package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.VectorCopy;
import dev.varve.internal.types.Field;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Returns the selected rows from last to first. Parquet's pages can only be decoded forwards. So it decodes a stretch of
 * rows at the end, holds reversed copies of its batches, and returns those before it goes on to the stretch before.
 */
final class ReversedRows implements SelectedRows {
    /** Several pages, because a page at the edge of a stretch is decoded twice. */
    private static final int MAX_STRETCH_ROWS = 1 << 15;

    /** A stretch may take as much memory as this many batches at their largest. */
    private static final int MAX_STRETCH_BATCHES = 4;

    private record Reversed(BatchBuffer buffer, int rows, int lastPosition, long bytes) {}

    private final FragmentRows forwards;
    private final List<Field> columns;
    private final ReadBudget budget;

    /** The batches of the current stretch, in the order of their positions. */
    private final Deque<Reversed> stretch = new ArrayDeque<>();

    private final Deque<BatchBuffer> unused = new ArrayDeque<>();
    private RoaringBitmap undecoded = new RoaringBitmap();
    private @Nullable Reversed current;
    private int stretchRows = MAX_STRETCH_ROWS;
    private long stretchBytes;

    ReversedRows(FragmentRows forwards, List<Field> columns, ReadBudget budget) {
        this.forwards = forwards;
        this.columns = columns;
        this.budget = budget;
    }

    @Override
    public void selectExpected(RoaringBitmap selected) {
        undecoded = selected.clone();
    }

    @Override
    public boolean next() {
        if (current != null) {
            recycle(current);
        }
        if (stretch.isEmpty() && !undecoded.isEmpty()) {
            decodeStretch();
        }
        current = stretch.pollLast();
        return current != null;
    }

    @Override
    public ColumnarBatch batch() {
        Reversed batch = Objects.requireNonNull(current);
        return new ColumnarBatch(batch.buffer.vectors(), batch.rows);
    }

    @Override
    public long heldBytes() {
        return forwards.heldBytes() + stretchBytes;
    }

    /** If the rows are too wide to hold, the first of them are decoded again later, and the next stretch is shorter. */
    private void decodeStretch() {
        int first = undecoded.select(Math.max(0, undecoded.getCardinality() - stretchRows));
        forwards.selectExpected(RoaringBitmap.remove(undecoded, 0L, first));
        boolean fits = true;
        while (forwards.next()) {
            stretch.addLast(reverse());
            while (stretch.size() > 1 && stretchBytes > MAX_STRETCH_BATCHES * budget.batchBytes()) {
                Reversed dropped = stretch.removeFirst();
                first = dropped.lastPosition + 1;
                fits = false;
                recycle(dropped);
            }
        }
        undecoded.remove((long) first, undecoded.last() + 1L);
        stretchRows = fits
                ? Math.min(MAX_STRETCH_ROWS, stretchRows + stretchRows / 4 + 1)
                : stretch.stream().mapToInt(Reversed::rows).sum();
    }

    private Reversed reverse() {
        int rows = forwards.rows();
        BatchBuffer buffer = unused.poll();
        if (buffer == null || buffer.capacity() < rows) {
            buffer = new BatchBuffer(columns, budget, rows);
        }
        for (int i = 0; i < columns.size(); i++) {
            VectorCopy.reverse(columns.get(i).type(), forwards.column(i), buffer.vectors()[i], rows);
        }
        long bytes = buffer.capacity() * ReadBudget.minRowBytes(columns) + buffer.heldBytes();
        stretchBytes += bytes;
        return new Reversed(buffer, rows, forwards.position(rows - 1), bytes);
    }

    private void recycle(Reversed batch) {
        stretchBytes -= batch.bytes;
        batch.buffer.clear();
        unused.push(batch.buffer);
    }
}
