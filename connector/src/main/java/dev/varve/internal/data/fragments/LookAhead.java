package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.parquet.Prefetcher;
import dev.varve.internal.storage.ParallelReads;

/**
 * How far the readers of a list of splits work ahead of the rows that they deliver, on remote storage. If the query may
 * stop early, they start with one split and few rows, and go further each time that this proves too little.
 */
public final class LookAhead {
    private static final int MAX_SPLITS = ParallelReads.AT_ONCE;
    private static final long MAX_ROWS = 1 << 24;
    private static final int GROWTH = 8;

    private final Prefetcher prefetcher;
    private final ReadCounts counts;
    private final long budget;
    private int splits;
    private long rows;

    public LookAhead(ReadContext context, ReadCounts counts) {
        this(context.budget(), context.likelyRows(), counts);
    }

    LookAhead(ReadBudget readBudget, long likelyRows, ReadCounts counts) {
        this.counts = counts;
        budget = readBudget.prefetchBytes();
        prefetcher = new Prefetcher(budget, counts);
        rows = Math.min(MAX_ROWS, Math.max(likelyRows, readBudget.batchRows()));
        splits = rows == MAX_ROWS ? MAX_SPLITS : 1;
    }

    Prefetcher prefetcher() {
        return prefetcher;
    }

    /** How many rows of one split to filter and fetch together. */
    long rows() {
        return rows;
    }

    /** Whether one more split may be prepared beside some that hold this much memory in footers and bitmaps. */
    boolean hasRoom(int preparedSplits, double preparedBytes) {
        return preparedSplits < splits && preparedBytes <= budget / 2.0;
    }

    boolean fits(double preparedBytes) {
        return preparedBytes <= budget;
    }

    ReadCounts counts() {
        return counts;
    }

    /** The query has used everything that was prepared, and wants more. */
    void widen() {
        splits = Math.min(MAX_SPLITS, splits * GROWTH);
        rows = Math.min(MAX_ROWS, rows * GROWTH);
    }
}
