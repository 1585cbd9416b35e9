package dev.varve.internal.data.fragments;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.VectorCopy;
import dev.varve.internal.data.VectorSizes;
import dev.varve.internal.data.parquet.BatchCutter;
import dev.varve.internal.data.parquet.ColumnReader;
import dev.varve.internal.data.parquet.OpenDataFile;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.types.Field;
import java.util.List;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * The cells of one column that one overlay supplies to a segment. They are read one buffer at a time. Between two
 * reads, the overlay holds neither a page nor an open file.
 */
final class OverlayCells {
    private final OpenFragment fragment;
    private final Overlay overlay;
    private final Field field;
    private final RoaringBitmap positions;
    /** The positions of the cells that have not been copied into a batch yet. */
    private final PeekableIntIterator pendingPositions;
    /** The row numbers, in the overlay's file, of the cells that have not been read yet. */
    private final RoaringBitmap unreadRows;

    private @Nullable WritableColumnVector buffer;
    private long bufferBytes;
    private int cellsRead;
    private int firstUnread;
    private int cellsBuffered;
    private int cellsCopied;

    /** {@code positions} must not be empty, and the overlay must cover all of them. */
    OverlayCells(OpenFragment fragment, Overlay overlay, Field field, RoaringBitmap positions) {
        this.fragment = fragment;
        this.overlay = overlay;
        this.field = field;
        pendingPositions = positions.getIntIterator();
        this.positions = positions;
        firstUnread = positions.first();

        unreadRows = rowsInFile(fragment.coverage(overlay), positions);
    }

    /** The row numbers, in an overlay's file, of the cells at some positions that it covers. */
    static RoaringBitmap rowsInFile(RoaringBitmap coverage, RoaringBitmap positions) {
        RoaringBitmap rows = new RoaringBitmap();
        PeekableIntIterator covered = coverage.getIntIterator();
        covered.advanceIfNeeded(positions.first());
        int rank = coverage.rank(positions.first()) - 1;
        for (IntIterator each = positions.getIntIterator(); each.hasNext(); rank++) {
            int position = each.next();
            while (covered.next() != position) {
                rank++;
            }
            rows.add(rank);
        }
        return rows;
    }

    /** The position of the first cell that has not been read, or {@link Integer#MAX_VALUE} if all have been read. */
    int firstUnread() {
        return firstUnread;
    }

    /** The decoded size of the buffer. It becomes 0 when the buffer's last cell has been copied. */
    long bufferBytes() {
        return bufferBytes;
    }

    /**
     * Fills the buffer, which must be empty. It reads at least one cell, and goes on until the cells take {@code bytes}
     * or none is left.
     */
    void read(long bytes) {
        List<Field> columns = List.of(field);
        long cellBytes = ReadBudget.minRowBytes(columns);
        RoaringBitmap wanted = unreadRows.limit((int) Math.max(1, bytes / cellBytes));
        // The last batch may exceed the limit by its own size, so each batch gets only half of the limit.
        ReadBudget budget =
                fragment.context().budget().withBatchBytes(bytes / 2).forColumns(columns, wanted.getCardinality());
        WritableColumnVector values = SparkTypes.vector(field.type(), wanted.getCardinality());
        VectorSizes sizes = new VectorSizes();
        sizes.watch(field.type(), values);
        cellsBuffered = 0;
        cellsCopied = 0;

        try (OpenDataFile file = fragment.values(overlay)) {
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
                VectorCopy.copy(field.type(), reader.next(rows)[0], 0, values, cellsBuffered, rows);

                cellsBuffered += rows;
                bufferBytes = cellsBuffered * cellBytes + sizes.measure();
            } while (bufferBytes < bytes && (cutter.hasNext() || !wanted.isEmpty()));
        }
        unreadRows.remove(0L, unreadRows.select(cellsBuffered - 1) + 1L);
        cellsRead += cellsBuffered;
        firstUnread = unreadRows.isEmpty() ? Integer.MAX_VALUE : positions.select(cellsRead);
        buffer = values;
    }

    /**
     * Returns the position of the next cell and moves past it. Returns -1 if no cell is left at or before {@code last}.
     */
    int nextPositionUpTo(int last) {
        return pendingPositions.hasNext() && pendingPositions.peekNext() <= last ? pendingPositions.next() : -1;
    }

    /** Copies the next cell of the buffer. */
    void copyTo(WritableColumnVector target, int row) {
        VectorCopy.copy(field.type(), requireNonNull(buffer), cellsCopied++, target, row, 1);
        if (cellsCopied == cellsBuffered) {
            buffer = null;
            bufferBytes = 0;
        }
    }
}
