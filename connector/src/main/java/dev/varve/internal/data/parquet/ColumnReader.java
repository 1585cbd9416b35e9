package dev.varve.internal.data.parquet;

import dev.varve.internal.data.ReadBudget;
import java.util.Collection;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.roaringbitmap.RoaringBitmap;

/** Decodes some columns of one {@link OpenDataFile}, for the rows that the caller selects. */
public interface ColumnReader {
    /** Selects one or more rows of one row group. All rows that were selected before must have been decoded. */
    void select(RoaringBitmap rows);

    /**
     * Decodes the next selected rows into vectors that the next call overwrites. The caller gets the number of rows
     * from a {@link BatchCutter}.
     */
    WritableColumnVector[] next(int rows);

    /** The pages of each Parquet column that this reader decodes. */
    Collection<SizedPages> pages();

    /** The approximate heap that this reader holds, not counting its vectors. */
    default long heldBytes() {
        long bytes = 0;
        for (SizedPages column : pages()) {
            bytes += column.heldBytes();
        }
        return bytes;
    }

    /** The most rows that {@link #next} can decode at once, if that is fewer than the budget allows. */
    default int maxBatchRows() {
        return Integer.MAX_VALUE;
    }

    /** Whether earlier rows have made the vectors that only this reader sees far larger than they need to be. */
    default boolean isWasteful(ReadBudget budget) {
        return false;
    }

    long pagesRead();

    /** How many pages of these columns start within the rows {@code [from, to)}. */
    long pagesWithin(int from, int to);
}
