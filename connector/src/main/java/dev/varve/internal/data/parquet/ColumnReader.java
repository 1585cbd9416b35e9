package dev.varve.internal.data.parquet;

import java.util.Collection;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.roaringbitmap.RoaringBitmap;

/** Decodes some columns of one {@link ColumnFile}, for any chosen rows. */
public interface ColumnReader {
    /** Chooses some rows, at least one, of one row group. All rows chosen before must have been decoded. */
    void select(RoaringBitmap rows);

    /** Decodes as many of the chosen rows as a {@link BatchCutter} allows, into vectors that the next call overwrites. */
    WritableColumnVector[] next(int rows);

    /** The pages of each of the Parquet columns that it reads. */
    Collection<SizedPages> pages();

    /** About how much heap it holds, apart from its vectors. */
    default long heldBytes() {
        long bytes = 0;
        for (SizedPages column : pages()) {
            bytes += column.heldBytes();
        }
        return bytes;
    }

    long pagesRead();

    /** How many pages of these columns start within the rows {@code [from, to)}. */
    long pagesWithin(int from, int to);
}
