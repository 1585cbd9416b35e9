package dev.varve.internal.data.parquet;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.types.Field;
import java.util.Arrays;
import java.util.List;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Divides the selected rows into batches that fit a {@link ReadBudget}, before the rows are decoded. It serves several
 * readers that decode different columns of the same rows.
 *
 * <p>The caller first calls {@link #select}. Then, while {@link #hasNext} is true, it calls {@link #propose} and
 * {@link #take}, and has each reader decode the rows that it took.
 */
public final class BatchCutter {
    /** Pages are measured if their estimates would make a batch more than this many times smaller. */
    private static final int MAX_SHRINKING = 16;

    private final List<ColumnReader> readers;
    private final List<SizedPages> variableSizeColumns;
    private final long batchBytes;
    private final long minRowBytes;
    /** The positions of the last batch, followed by the positions that did not fit into that batch. */
    private final int[] positions;

    private int positionCount;
    private int takenCount;
    /**
     * The selected rows that are not in {@code positions} yet. A consecutive selection is kept as the range
     * {@code [runNext, runEnd)} instead, and this iterator is empty.
     */
    private IntIterator scatteredRows = new RoaringBitmap().getIntIterator();

    private int runNext;
    private int runEnd;

    /** The budget must come from {@link ReadBudget#forColumns}. It covers the columns of all the readers together. */
    public BatchCutter(List<ColumnReader> readers, List<Field> columns, ReadBudget budget) {
        this.readers = readers;
        variableSizeColumns = readers.stream()
                .flatMap(reader -> reader.pages().stream())
                .filter(SizedPages::hasVariableSize)
                .toList();
        batchBytes = budget.batchBytes();
        minRowBytes = ReadBudget.minRowBytes(columns);
        positions =
                new int[readers.stream().mapToInt(ColumnReader::maxBatchRows).reduce(budget.batchRows(), Math::min)];
    }

    /**
     * Selects one or more rows, which must lie in one row group of each file. All rows that were selected before must
     * have been taken.
     */
    public void select(RoaringBitmap selected) {
        readers.forEach(reader -> reader.select(selected));
        if (selected.last() - selected.first() + 1 == selected.getCardinality()) {
            runNext = selected.first();
            runEnd = selected.last() + 1;
        } else {
            scatteredRows = selected.getIntIterator();
        }
    }

    public boolean hasNext() {
        return takenCount < positionCount || runNext < runEnd || scatteredRows.hasNext();
    }

    /**
     * Returns how many of the next rows fit in a batch, which is at least one. Those rows are at the start of
     * {@link #positions}.
     */
    public int propose() {
        refillPositions();
        int rows = loadPages();
        if (bytes(rows) <= batchBytes) {
            return rows;
        }
        // Measuring a page costs as much as decoding it, so a somewhat smaller batch is better.
        int estimated = mostThatFit(rows);
        if (bytes(estimated) <= batchBytes && estimated >= rows / MAX_SHRINKING) {
            return estimated;
        }
        for (SizedPages column : variableSizeColumns) {
            // Measure only the large columns exactly. The estimates of the others add up to at most a quarter of the
            // budget.
            if (bytes(column, rows) > batchBytes / (4L * variableSizeColumns.size())) {
                column.measure();
            }
        }
        return mostThatFit(rows);
    }

    /** Takes the first {@code rows} proposed rows as the next batch. Each reader must then decode that many rows. */
    public void take(int rows) {
        takenCount = rows;
    }

    public int[] positions() {
        return positions;
    }

    /** Counts the positions below {@code end} among the first {@code rows} entries of an ascending array. */
    public static int countBefore(int[] positions, int rows, int end) {
        int found = Arrays.binarySearch(positions, 0, rows, end);
        return found >= 0 ? found : -found - 1;
    }

    /** How many of the next {@code rows} rows fit the budget, by what is known of their pages. It is at least one. */
    private int mostThatFit(int rows) {
        int fits = 1;
        for (int most = rows; fits < most; ) {
            int tried = (fits + most + 1) >>> 1;
            if (bytes(tried) <= batchBytes) {
                fits = tried;
            } else {
                most = tried - 1;
            }
        }
        return fits;
    }

    private void refillPositions() {
        int count = positionCount - takenCount;
        System.arraycopy(positions, takenCount, positions, 0, count);
        int run = Math.min(positions.length - count, runEnd - runNext);
        for (int i = 0; i < run; i++) {
            positions[count + i] = runNext + i;
        }
        runNext += run;
        count += run;
        while (count < positions.length && scatteredRows.hasNext()) {
            positions[count++] = scatteredRows.next();
        }
        positionCount = count;
        takenCount = 0;
    }

    /**
     * Loads pages for the same rows in every column, until the pages take half of the budget. Returns how many entries
     * of {@code positions} the loaded pages cover.
     */
    private int loadPages() {
        int rows = 0;
        long loadedBytes = 0;
        while (rows < positionCount && loadedBytes <= batchBytes / 2) {
            int end = Integer.MAX_VALUE;
            loadedBytes = 0;
            for (SizedPages column : variableSizeColumns) {
                end = Math.min(end, column.loadThrough(positions[rows]));
                loadedBytes += column.bytesAhead();
            }
            rows = countBefore(positions, positionCount, end);
        }
        return rows;
    }

    private long bytes(int rows) {
        long bytes = rows * minRowBytes;
        for (SizedPages column : variableSizeColumns) {
            bytes += bytes(column, rows);
        }
        return bytes;
    }

    private long bytes(SizedPages column, int rows) {
        return column.bytes(positions[0], positions[rows - 1] + 1, rows);
    }
}
