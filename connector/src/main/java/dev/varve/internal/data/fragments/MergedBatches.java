package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.VectorCopy;
import dev.varve.internal.spark.catalyst.CurrentInputFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Merges ascending sources into one. It moves whole runs of rows, and hands on uncopied a batch that nothing interrupts. If the
 * sources come to hold more than the budget between them, it sorts the rest of their rows instead, which can spill.
 */
public final class MergedBatches implements Batches {
    /** A source, and the first row of its batch that has not been handed on. */
    private static final class Cursor {
        final Batches source;
        ColumnarBatch batch = noRows();
        int row;
        long heldBytes;

        Cursor(Batches source) {
            this.source = source;
        }
    }

    /** The rows that a cursor has left. */
    private final class Rest implements Batches {
        private final Cursor cursor;

        Rest(Cursor cursor) {
            this.cursor = cursor;
        }

        @Override
        public boolean next() {
            int left = cursor.batch.numRows() - cursor.row;
            if (left > 0) {
                WritableColumnVector[] copy = keyed.columns().stream()
                        .map(column -> SparkTypes.vector(column.type(), left))
                        .toArray(WritableColumnVector[]::new);
                copyRun(cursor, copy, 0, left);
                cursor.batch = new ColumnarBatch(copy, left);
            } else if (cursor.source.next()) {
                cursor.batch = cursor.source.batch();
            } else {
                return false;
            }
            cursor.row = cursor.batch.numRows();
            return true;
        }

        @Override
        public ColumnarBatch batch() {
            return cursor.batch;
        }

        @Override
        public void close() {
            cursor.batch = noRows();
            cursor.source.close();
        }
    }

    private final List<Batches> sources;
    private final KeyedColumns keyed;
    private final ReadBudget budget;
    private final BatchBuffer merged;
    private final PriorityQueue<Cursor> waiting;
    /** Cursors at the end of a batch. They move on only once the caller is done with what it was given. */
    private final Deque<Cursor> spent = new ArrayDeque<>();

    private long heldBytes;
    private ColumnarBatch batch = noRows();

    /** Returns the first {@code outputs} of the keyed columns. */
    public MergedBatches(List<Batches> sources, KeyedColumns keyed, int outputs, ReadBudget budget) {
        this.sources = new ArrayList<>(sources);
        this.keyed = keyed;
        this.budget = budget;
        merged = new BatchBuffer(keyed.columns().subList(0, outputs), budget);
        waiting = new PriorityQueue<>((a, b) -> keyed.compare(a.batch, a.row, b.batch, b.row));
        sources.forEach(source -> spent.add(new Cursor(source)));
    }

    @Override
    public boolean next() {
        batch = merge();
        // The sources name their files as they read, but a batch here has rows of several.
        CurrentInputFile.unset();
        return batch.numRows() > 0;
    }

    @Override
    public ColumnarBatch batch() {
        return batch;
    }

    @Override
    public void close() {
        sources.forEach(Batches::close);
    }

    private ColumnarBatch merge() {
        batch = noRows();
        merged.clear();
        int rows = 0;
        for (refill(); merged.hasRoom(rows) && !waiting.isEmpty(); refill()) {
            Cursor least = waiting.remove();
            int run = runLength(least);
            if (least.row == 0 && run == least.batch.numRows() && (waiting.isEmpty() || run >= merged.capacity() / 2)) {
                if (rows > 0) {
                    waiting.add(least);
                    break;
                }
                spent.add(least);
                least.row = run;
                return new ColumnarBatch(
                        IntStream.range(0, merged.vectors().length)
                                .mapToObj(least.batch::column)
                                .toArray(ColumnVector[]::new),
                        run);
            }

            run = Math.min(run, merged.capacity() - rows);
            copyRun(least, merged.vectors(), rows, run);
            rows += run;
            least.row += run;
            (least.row == least.batch.numRows() ? spent : waiting).add(least);
        }
        return new ColumnarBatch(merged.vectors(), rows);
    }

    private void copyRun(Cursor cursor, WritableColumnVector[] target, int to, int count) {
        for (int i = 0; i < target.length; i++) {
            VectorCopy.copy(
                    keyed.columns().get(i).type(),
                    (WritableColumnVector) cursor.batch.column(i),
                    cursor.row,
                    target[i],
                    to,
                    count);
        }
    }

    private void refill() {
        while (!spent.isEmpty()) {
            Cursor cursor = spent.remove();
            heldBytes -= cursor.heldBytes;
            if (cursor.source.next()) {
                cursor.batch = cursor.source.batch();
                cursor.row = 0;
                cursor.heldBytes = cursor.source.heldBytes();
                heldBytes += cursor.heldBytes;
                waiting.add(cursor);
            }
            if (heldBytes > budget.taskBytes() && waiting.size() + spent.size() > 1) {
                sortTheRest();
            }
        }
    }

    /** No row that is left is less than one that has been merged, so the order holds. */
    private void sortTheRest() {
        List<Rest> rests =
                Stream.concat(waiting.stream(), spent.stream()).map(Rest::new).toList();
        Batches sorted = new SortedBatches(new ConcatenatedBatches(rests.iterator()), keyed, budget);
        sources.add(sorted);
        waiting.clear();
        spent.clear();
        spent.add(new Cursor(sorted));
        heldBytes = 0;
    }

    /** How many of the cursor's rows come no later than the next cursor's: found by doubling, then halving. */
    private int runLength(Cursor least) {
        int left = least.batch.numRows() - least.row;
        Cursor rival = waiting.peek();
        if (rival == null) {
            return left;
        }
        int fits = 1;
        int limit = left;
        boolean doubling = true;
        while (fits < limit) {
            int tried = doubling ? Math.min(2 * fits, limit) : (fits + limit + 1) >>> 1;
            if (keyed.compare(least.batch, least.row + tried - 1, rival.batch, rival.row) <= 0) {
                fits = tried;
            } else {
                limit = tried - 1;
                doubling = false;
            }
        }
        return fits;
    }

    private static ColumnarBatch noRows() {
        return new ColumnarBatch(new ColumnVector[0], 0);
    }
}
