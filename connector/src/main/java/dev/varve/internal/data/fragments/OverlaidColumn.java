package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.VectorCopy;
import dev.varve.internal.data.parquet.BatchCutter;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.roaringbitmap.RoaringBitmap;

/**
 * Replaces the base values of one column with the cells from its overlays. The overlays share one budget, so memory
 * does not grow with their number.
 */
final class OverlaidColumn {
    /** With a smaller buffer, an overlay would be opened again for every few cells. */
    private static final long MIN_BUFFER_BYTES = 16 << 10;

    private final OpenFragment fragment;
    private final Field field;
    private final List<Overlay> newestFirst;
    private final long budgetBytes;
    private final WritableColumnVector merged;
    /** The overlays that supply at least one cell to the current segment. */
    private final List<OverlayCells> overlays = new ArrayList<>();

    private final PriorityQueue<OverlayCells> byFirstUnread =
            new PriorityQueue<>(Comparator.comparingInt(OverlayCells::firstUnread));
    /**
     * The overlaid cells of one batch. Each entry has the position in its high 32 bits and the index of the overlay in
     * its low 32 bits, so sorting the entries sorts by position.
     */
    private final long[] cells;

    OverlaidColumn(OpenFragment fragment, Field field, List<Overlay> newestFirst, ReadBudget budget) {
        this.fragment = fragment;
        this.field = field;
        this.newestFirst = newestFirst;
        budgetBytes = Math.max(MIN_BUFFER_BYTES, budget.batchBytes());
        merged = SparkTypes.vector(field.type(), budget.batchRows());
        cells = new long[budget.batchRows()];
    }

    /** Assigns each position to the newest overlay that covers it. */
    void select(RoaringBitmap positions) {
        overlays.clear();
        RoaringBitmap unassigned = positions;
        for (int i = 0; i < newestFirst.size() && !unassigned.isEmpty(); i++) {
            RoaringBitmap assigned = RoaringBitmap.and(unassigned, fragment.coverage(newestFirst.get(i)));
            if (!assigned.isEmpty()) {
                overlays.add(new OverlayCells(fragment, newestFirst.get(i), field, assigned));
                unassigned = RoaringBitmap.andNot(unassigned, assigned);
            }
        }
        byFirstUnread.clear();
        byFirstUnread.addAll(overlays);
    }

    /**
     * Reads the overlay cells for as many of the next rows as the budget allows. Returns the number of those rows,
     * which is at least 1.
     */
    int prepare(int[] positions, int rows) {
        long bufferedBytes = bufferBytes();
        while (!overlays.isEmpty() && byFirstUnread.element().firstUnread() <= positions[rows - 1]) {
            OverlayCells next = byFirstUnread.element();
            int ready = BatchCutter.countBefore(positions, rows, next.firstUnread());
            if (next.bufferBytes() > 0 || (ready > 0 && bufferedBytes > budgetBytes)) {
                return ready;
            }
            byFirstUnread.remove();
            // Ask for only half of the overlay's share, because a read may exceed the requested size by half.
            next.read(Math.max(MIN_BUFFER_BYTES, budgetBytes / 2 / overlays.size()));
            byFirstUnread.add(next);
            bufferedBytes += next.bufferBytes();
        }
        return rows;
    }

    /**
     * Returns the values of rows that {@link #prepare} has covered, with their overlay cells applied. If no overlay
     * covers any of the rows, the result is {@code base} itself.
     */
    WritableColumnVector apply(WritableColumnVector base, int[] positions, int rows) {
        int count = 0;
        for (int i = 0; i < overlays.size(); i++) {
            OverlayCells overlay = overlays.get(i);
            for (int position = overlay.nextPositionUpTo(positions[rows - 1]);
                    position >= 0;
                    position = overlay.nextPositionUpTo(positions[rows - 1])) {
                cells[count++] = (long) position << Integer.SIZE | i;
            }
        }
        if (count == 0) {
            return base;
        }
        Arrays.sort(cells, 0, count);

        merged.reset();
        int done = 0;
        for (int i = 0; i < count; i++) {
            int row = done;
            while (positions[row] != cells[i] >>> Integer.SIZE) {
                row++;
            }
            VectorCopy.copy(field.type(), base, done, merged, done, row - done);
            overlays.get((int) cells[i]).copyTo(merged, row);
            done = row + 1;
        }
        VectorCopy.copy(field.type(), base, done, merged, done, rows - done);
        return merged;
    }

    /** The vector that {@link #apply} fills. */
    WritableColumnVector merged() {
        return merged;
    }

    long bufferBytes() {
        long bytes = 0;
        for (OverlayCells overlay : overlays) {
            bytes += overlay.bufferBytes();
        }
        return bytes;
    }
}
