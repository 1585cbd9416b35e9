package dev.varve.internal.data.parquet;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Divides selected rows into batches, and describes each batch as runs of consecutive rows. */
final class SelectedRuns {
    /** The first row of each run, followed by the row after its last. */
    private int[] bounds = new int[2];

    private int count;
    /** Null if all the selected rows are consecutive, from {@code nextRow} on. */
    private @Nullable IntIterator scattered;

    private int nextRow;

    void select(RoaringBitmap rows) {
        nextRow = rows.first();
        scattered = rows.last() - nextRow + 1 == rows.getCardinality() ? null : rows.getIntIterator();
    }

    /** Moves to the batch of the next {@code rows} selected rows. */
    void advance(int rows) {
        count = 0;
        IntIterator remaining = scattered;
        if (remaining == null) {
            add(nextRow, nextRow + rows);
            nextRow += rows;
            return;
        }
        for (int i = 0; i < rows; i++) {
            int row = remaining.next();
            if (count > 0 && end(count - 1) == row) {
                bounds[2 * count - 1]++;
            } else {
                add(row, row + 1);
            }
        }
    }

    int count() {
        return count;
    }

    int start(int run) {
        return bounds[2 * run];
    }

    int end(int run) {
        return bounds[2 * run + 1];
    }

    private void add(int start, int end) {
        if (2 * count == bounds.length) {
            bounds = Arrays.copyOf(bounds, 2 * bounds.length);
        }
        bounds[2 * count] = start;
        bounds[2 * count + 1] = end;
        count++;
    }
}
