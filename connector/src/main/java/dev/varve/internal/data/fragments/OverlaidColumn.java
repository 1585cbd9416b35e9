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

/** Lays one column's overlays over its base values. They share one budget, so memory does not grow with their number. */
final class OverlaidColumn {
    /** With a smaller buffer, an overlay would be opened again for every few cells. */
    private static final long LEAST_BUFFER_BYTES = 16 << 10;

    private final OpenFragment fragment;
    private final Field field;
    private final List<Overlay> newestFirst;
    private final long budgetBytes;
    private final WritableColumnVector merged;
    /** Those that supply a cell to the current segment. */
    private final List<OverlayCells> overlays = new ArrayList<>();

    private final PriorityQueue<OverlayCells> byFirstUnread =
            new PriorityQueue<>(Comparator.comparingInt(OverlayCells::firstUnread));
    /** The overlaid cells of one batch: a position in the high half, the index of its overlay in the low half. */
    private final long[] cells;

    OverlaidColumn(OpenFragment fragment, Field field, List<Overlay> newestFirst, ReadBudget budget) {
        this.fragment = fragment;
        this.field = field;
        this.newestFirst = newestFirst;
        budgetBytes = Math.max(LEAST_BUFFER_BYTES, budget.batchBytes());
        merged = SparkTypes.vector(field.type(), budget.batchRows());
        cells = new long[budget.batchRows()];
    }

    void select(RoaringBitmap positions) {
        overlays.clear();
        RoaringBitmap open = positions;
        for (int i = 0; i < newestFirst.size() && !open.isEmpty(); i++) {
            RoaringBitmap won = RoaringBitmap.and(open, fragment.coverage(newestFirst.get(i)));
            if (!won.isEmpty()) {
                overlays.add(new OverlayCells(fragment, newestFirst.get(i), field, won));
                open = RoaringBitmap.andNot(open, won);
            }
        }
        byFirstUnread.clear();
        byFirstUnread.addAll(overlays);
    }

    /** Reads the overlaid cells of as many of the next rows as the budget allows, and returns that number, which is at least 1. */
    int prepare(int[] positions, int rows) {
        long held = bufferBytes();
        while (!overlays.isEmpty() && byFirstUnread.element().firstUnread() <= positions[rows - 1]) {
            OverlayCells next = byFirstUnread.element();
            int ready = BatchCutter.countBefore(positions, rows, next.firstUnread());
            if (next.bufferBytes() > 0 || (ready > 0 && held > budgetBytes)) {
                return ready;
            }
            byFirstUnread.remove();
            // Half, since a buffer may be overfilled by half.
            next.read(Math.max(LEAST_BUFFER_BYTES, budgetBytes / 2 / overlays.size()));
            byFirstUnread.add(next);
            held += next.bufferBytes();
        }
        return rows;
    }

    /** The merged values of prepared rows, which are {@code base} itself if no overlay touches them. */
    WritableColumnVector apply(WritableColumnVector base, int[] positions, int rows) {
        int count = 0;
        for (int i = 0; i < overlays.size(); i++) {
            OverlayCells overlay = overlays.get(i);
            for (int at = overlay.nextThrough(positions[rows - 1]);
                    at >= 0;
                    at = overlay.nextThrough(positions[rows - 1])) {
                cells[count++] = (long) at << Integer.SIZE | i;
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
