package dev.varve.internal.data.fragments;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.VectorCopy;
import dev.varve.internal.data.VectorSizes;
import dev.varve.internal.data.parquet.BatchCutter;
import dev.varve.internal.data.parquet.ColumnFile;
import dev.varve.internal.data.parquet.ColumnReader;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.types.Field;
import java.util.List;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * The cells of one column that one overlay supplies to a segment. They are read a bufferful at a time, and between times the
 * overlay holds neither a page nor an open file.
 */
final class OverlayCells {
    private final OpenFragment fragment;
    private final Overlay overlay;
    private final Field field;
    private final RoaringBitmap positions;
    /** The positions of the cells that no batch has taken. */
    private final PeekableIntIterator untaken;
    /** The overlay's rows that hold the unread cells. */
    private final RoaringBitmap unreadRows = new RoaringBitmap();

    private @Nullable WritableColumnVector buffer;
    private long bufferBytes;
    private int read;
    private int firstUnread;
    private int buffered;
    private int taken;

    /** Takes some of the positions that the overlay covers, at least one. */
    OverlayCells(OpenFragment fragment, Overlay overlay, Field field, RoaringBitmap positions) {
        this.fragment = fragment;
        this.overlay = overlay;
        this.field = field;
        untaken = positions.getIntIterator();
        this.positions = positions;
        firstUnread = positions.first();

        RoaringBitmap coverage = fragment.coverage(overlay);
        PeekableIntIterator covered = coverage.getIntIterator();
        covered.advanceIfNeeded(positions.first());
        int rank = coverage.rank(positions.first()) - 1;
        for (IntIterator each = positions.getIntIterator(); each.hasNext(); rank++) {
            int position = each.next();
            while (covered.next() != position) {
                rank++;
            }
            unreadRows.add(rank);
        }
    }

    /** The position of the first cell that has not been read, or the greatest integer if there is none. */
    int firstUnread() {
        return firstUnread;
    }

    /** The decoded bytes in the buffer, which are 0 once all its cells have been taken. */
    long bufferBytes() {
        return bufferBytes;
    }

    /** Fills the empty buffer with at least one cell, and with more while they take less than {@code bytes}. */
    void read(long bytes) {
        List<Field> columns = List.of(field);
        long cellBytes = ReadBudget.minRowBytes(columns);
        RoaringBitmap wanted = unreadRows.limit((int) Math.max(1, bytes / cellBytes));
        // The last batch may overfill the buffer, so batches are smaller than it.
        ReadBudget budget =
                fragment.context().budget().withBatchBytes(bytes / 2).forColumns(columns, wanted.getCardinality());
        WritableColumnVector values = SparkTypes.vector(field.type(), wanted.getCardinality());
        VectorSizes sizes = new VectorSizes();
        sizes.watch(field.type(), values);
        buffered = 0;
        taken = 0;

        try (ColumnFile file = fragment.values(overlay)) {
            ColumnReader reader = file.read(columns, budget);
            BatchCutter cutter = new BatchCutter(List.of(reader), columns, budget);
            do {
                if (!cutter.hasNext()) {
                    RoaringBitmap group =
                            RoaringBitmap.and(wanted, RoaringBitmap.bitmapOfRange(0, file.groupEnd(wanted.first())));
                    wanted.andNot(group);
                    cutter.select(group);
                }
                int rows = cutter.propose();
                cutter.take(rows);
                VectorCopy.copy(field.type(), reader.next(rows)[0], 0, values, buffered, rows);

                buffered += rows;
                bufferBytes = buffered * cellBytes + sizes.measure();
            } while (bufferBytes < bytes && (cutter.hasNext() || !wanted.isEmpty()));
        }
        unreadRows.remove(0L, unreadRows.select(buffered - 1) + 1L);
        read += buffered;
        firstUnread = unreadRows.isEmpty() ? Integer.MAX_VALUE : positions.select(read);
        buffer = values;
    }

    /** Takes the position of the next cell, unless it lies after {@code last}. Then it returns -1. */
    int nextThrough(int last) {
        return untaken.hasNext() && untaken.peekNext() <= last ? untaken.next() : -1;
    }

    /** Copies the next cell of the buffer. */
    void copyTo(WritableColumnVector target, int row) {
        VectorCopy.copy(field.type(), requireNonNull(buffer), taken++, target, row, 1);
        if (taken == buffered) {
            buffer = null;
            bufferBytes = 0;
        }
    }
}
