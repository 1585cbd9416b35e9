package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.VectorCopy;
import dev.varve.internal.spark.catalyst.CurrentInputFile;
import dev.varve.internal.types.Type;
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
 * Merges sorted sources into one sorted stream. It copies runs of consecutive rows at once, and may return a source's
 * batch without copying if no other source has a row that belongs inside it. If the sources together come to hold more
 * memory than the budget, it sorts their remaining rows instead, because a sort can spill to disk.
 */
public final class MergedBatches implements Batches {
    /** A source, and the first row of its current batch that has not been merged yet. */
    private static final class Cursor {
        final Batches source;
        ColumnarBatch batch = emptyBatch();
        int row;
        long heldBytes;
        /** The {@link KeyedColumns#prefix} of that row, while the cursor is in the queue. */
        long prefix;

        Cursor(Batches source) {
            this.source = source;
        }
    }

    /** The rows that a cursor has left. */
    private final class RemainingRows implements Batches {
        private final Cursor cursor;

        RemainingRows(Cursor cursor) {
            this.cursor = cursor;
        }

        @Override
        public boolean next() {
            int left = cursor.batch.numRows() - cursor.row;
            if (left > 0) {
                WritableColumnVector[] copy =
                        new WritableColumnVector[keyed.columns().size()];
                for (int i = 0; i < copy.length; i++) {
                    Type type = keyed.columns().get(i).type();
                    copy[i] = SparkTypes.vector(type, left);
                    VectorCopy.copy(type, (WritableColumnVector) cursor.batch.column(i), cursor.row, copy[i], 0, left);
                }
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
            cursor.batch = emptyBatch();
            cursor.source.close();
        }
    }

    private final List<Batches> sources;
    private final KeyedColumns keyed;
    private final ReadBudget budget;
    private final BatchBuffer merged;
    private final PendingCopies pending = new PendingCopies();
    private final PriorityQueue<Cursor> byNextKey;
    /**
     * Cursors that have reached the end of their batch. A cursor whose batch was returned uncopied must not advance
     * before the next call, because advancing overwrites the batch.
     */
    private final Deque<Cursor> needNextBatch = new ArrayDeque<>();

    private boolean started;
    private long heldBytes;
    private ColumnarBatch batch = emptyBatch();

    /** The merged batches contain only the first {@code outputs} of the keyed columns. */
    public MergedBatches(List<Batches> sources, KeyedColumns keyed, int outputs, ReadBudget budget) {
        this.sources = new ArrayList<>(sources);
        this.keyed = keyed;
        this.budget = budget;
        merged = new BatchBuffer(keyed.columns().subList(0, outputs), budget);
        byNextKey = new PriorityQueue<>((a, b) -> a.prefix != b.prefix
                ? Long.compare(a.prefix, b.prefix)
                : keyed.compare(a.batch, a.row, b.batch, b.row));
        sources.forEach(source -> needNextBatch.add(new Cursor(source)));
    }

    @Override
    public boolean next() {
        if (!started) {
            started = true;
            Batches.prepareTogether(sources);
        }
        batch = merge();
        // Each source sets the current input file as it reads. A merged batch has rows of several files, so it reports
        // none.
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
        batch = emptyBatch();
        merged.clear();
        int rows = 0;
        for (loadNextBatches(); merged.hasRoom(rows) && !byNextKey.isEmpty(); loadNextBatches()) {
            Cursor smallest = byNextKey.remove();
            int run = runLength(smallest);
            if (!isWorthPassingOn(smallest, run)) {
                rows = copyRuns(smallest, run, rows);
            } else if (rows > 0) {
                enqueue(smallest);
                break;
            } else {
                needNextBatch.add(smallest);
                smallest.row = run;
                return new ColumnarBatch(
                        IntStream.range(0, merged.vectors().length)
                                .mapToObj(smallest.batch::column)
                                .toArray(ColumnVector[]::new),
                        run);
            }
        }
        return new ColumnarBatch(merged.vectors(), rows);
    }

    /** Whether the run is the cursor's whole batch, and large enough to be returned without copying. */
    private boolean isWorthPassingOn(Cursor cursor, int run) {
        return cursor.row == 0
                && run == cursor.batch.numRows()
                && (byNextKey.isEmpty() || run >= merged.capacity() / 2);
    }

    /**
     * Copies a run, and those that follow it until a source needs its next batch or the size of the merged batch is due to be
     * measured. Takes and returns the number of rows in the merged batch.
     */
    private int copyRuns(Cursor first, int firstRun, int rowsBefore) {
        Cursor smallest = first;
        int run = firstRun;
        int rows = rowsBefore;
        double unmeasuredBytes = 0;
        while (true) {
            run = Math.min(run, merged.capacity() - rows);
            pending.add(smallest.batch, smallest.row, run);
            rows += run;
            smallest.row += run;
            unmeasuredBytes += (double) smallest.heldBytes * run / smallest.batch.numRows();
            if (smallest.row == smallest.batch.numRows()) {
                needNextBatch.add(smallest);
                break;
            }
            enqueue(smallest);
            if (rows == merged.capacity() || pending.isFull() || unmeasuredBytes > budget.batchBytes() / 2.0) {
                break;
            }
            smallest = byNextKey.remove();
            run = runLength(smallest);
        }
        pending.copyTo(keyed.columns(), merged.vectors(), rows);
        return rows;
    }

    private void enqueue(Cursor cursor) {
        cursor.prefix = keyed.prefix(cursor.batch, cursor.row);
        byNextKey.add(cursor);
    }

    private void loadNextBatches() {
        while (!needNextBatch.isEmpty()) {
            Cursor cursor = needNextBatch.remove();
            heldBytes -= cursor.heldBytes;
            if (cursor.source.next()) {
                cursor.batch = cursor.source.batch();
                cursor.row = 0;
                cursor.heldBytes = cursor.source.heldBytes();
                heldBytes += cursor.heldBytes;
                enqueue(cursor);
            }
            if (heldBytes > budget.taskBytes() && byNextKey.size() + needNextBatch.size() > 1) {
                sortRemainingRows();
            }
        }
    }

    /**
     * Replaces all sources with one sort of their remaining rows. The output stays in order, because no remaining row
     * is less than a row that has been merged.
     */
    private void sortRemainingRows() {
        List<RemainingRows> remainders = Stream.concat(byNextKey.stream(), needNextBatch.stream())
                .map(RemainingRows::new)
                .toList();
        Batches sorted = new SortedBatches(
                new ConcatenatedBatches(remainders.iterator(), new LookAhead(budget, 0, new ReadCounts())),
                keyed,
                budget);
        sources.add(sorted);
        byNextKey.clear();
        needNextBatch.clear();
        needNextBatch.add(new Cursor(sorted));
        heldBytes = 0;
    }

    /**
     * Counts the cursor's rows whose keys are not greater than the next cursor's key. It doubles the count until that
     * goes too far, and then does a binary search.
     */
    private int runLength(Cursor smallest) {
        int left = smallest.batch.numRows() - smallest.row;
        Cursor nextSmallest = byNextKey.peek();
        if (nextSmallest == null) {
            return left;
        }
        int fits = 1;
        int limit = left;
        boolean doubling = true;
        while (fits < limit) {
            int tried = doubling ? Math.min(2 * fits, limit) : (fits + limit + 1) >>> 1;
            if (keyed.compare(smallest.batch, smallest.row + tried - 1, nextSmallest.batch, nextSmallest.row) <= 0) {
                fits = tried;
            } else {
                limit = tried - 1;
                doubling = false;
            }
        }
        return fits;
    }

    private static ColumnarBatch emptyBatch() {
        return new ColumnarBatch(new ColumnVector[0], 0);
    }
}
