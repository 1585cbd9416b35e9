package dev.varve.internal.data.parquet;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.types.Field;
import java.util.Arrays;
import java.util.List;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Cuts chosen rows into batches that fit a {@link ReadBudget}, before they are decoded, for readers that go in step. */
public final class BatchCutter {
    private final List<ColumnReader> readers;
    private final List<SizedPages> varying;
    private final long batchBytes;
    private final long leastRowBytes;
    /** Starts with the rows of the last batch, which are followed by those that it had no room for. */
    private final int[] positions;

    private int listed;
    private int taken;
    /** The chosen rows that are not listed yet: those from {@code runNext} to {@code runEnd}, or else these. */
    private IntIterator scattered = new RoaringBitmap().getIntIterator();

    private int runNext;
    private int runEnd;

    /** The budget is that {@link ReadBudget#forColumns for the columns}, which the readers share between them. */
    public BatchCutter(List<ColumnReader> readers, List<Field> columns, ReadBudget budget) {
        this.readers = readers;
        varying = readers.stream()
                .flatMap(reader -> reader.pages().stream())
                .filter(SizedPages::varies)
                .toList();
        batchBytes = budget.batchBytes();
        leastRowBytes = ReadBudget.leastRowBytes(columns);
        positions = new int[budget.batchRows()];
    }

    /** Chooses some rows, at least one, that each file holds in one row group. All chosen before must have been taken. */
    public void select(RoaringBitmap chosen) {
        readers.forEach(reader -> reader.select(chosen));
        if (chosen.last() - chosen.first() + 1 == chosen.getCardinality()) {
            runNext = chosen.first();
            runEnd = chosen.last() + 1;
        } else {
            scattered = chosen.getIntIterator();
        }
    }

    public boolean hasNext() {
        return taken < listed || runNext < runEnd || scattered.hasNext();
    }

    /** How many of the next rows fit in a batch, which is at least one. They are then the first {@link #positions}. */
    public int propose() {
        listMore();
        int rows = loadPages();
        if (bytes(rows) <= batchBytes) {
            return rows;
        }
        for (SizedPages column : varying) {
            // The columns that stay rough take at most a quarter of the budget together.
            if (bytes(column, rows) > batchBytes / (4L * varying.size())) {
                column.measure();
            }
        }
        int fits = 1;
        while (fits < rows) {
            int tried = (fits + rows + 1) >>> 1;
            if (bytes(tried) <= batchBytes) {
                fits = tried;
            } else {
                rows = tried - 1;
            }
        }
        return fits;
    }

    /** Makes a batch of the first of the proposed rows. Each reader must then decode as many. */
    public void take(int rows) {
        taken = rows;
    }

    public int[] positions() {
        return positions;
    }

    /** How many of the first {@code rows} of some ascending positions are less than {@code end}. */
    public static int countBefore(int[] positions, int rows, int end) {
        int found = Arrays.binarySearch(positions, 0, rows, end);
        return found >= 0 ? found : -found - 1;
    }

    private void listMore() {
        int count = listed - taken;
        System.arraycopy(positions, taken, positions, 0, count);
        int run = Math.min(positions.length - count, runEnd - runNext);
        for (int i = 0; i < run; i++) {
            positions[count + i] = runNext + i;
        }
        runNext += run;
        count += run;
        while (count < positions.length && scattered.hasNext()) {
            positions[count++] = scattered.next();
        }
        listed = count;
        taken = 0;
    }

    /** Loads the pages of all columns evenly, until they take half the budget. Returns how many listed rows they cover. */
    private int loadPages() {
        int rows = 0;
        long ahead = 0;
        while (rows < listed && ahead <= batchBytes / 2) {
            int end = Integer.MAX_VALUE;
            ahead = 0;
            for (SizedPages column : varying) {
                end = Math.min(end, column.loadThrough(positions[rows]));
                ahead += column.bytesAhead();
            }
            rows = countBefore(positions, listed, end);
        }
        return rows;
    }

    private long bytes(int rows) {
        long bytes = rows * leastRowBytes;
        for (SizedPages column : varying) {
            bytes += bytes(column, rows);
        }
        return bytes;
    }

    private long bytes(SizedPages column, int rows) {
        return column.bytes(positions[0], positions[rows - 1] + 1, rows);
    }
}
