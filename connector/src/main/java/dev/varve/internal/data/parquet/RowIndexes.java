package dev.varve.internal.data.parquet;

import java.util.PrimitiveIterator;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Chosen rows of a file, counted from the start of their row group. */
public final class RowIndexes implements PrimitiveIterator.OfLong {
    private final IntIterator rows;
    private final int groupStart;

    public RowIndexes(RoaringBitmap rows, int groupStart) {
        this.rows = rows.getIntIterator();
        this.groupStart = groupStart;
    }

    @Override
    public boolean hasNext() {
        return rows.hasNext();
    }

    @Override
    public long nextLong() {
        return (long) rows.next() - groupStart;
    }
}
