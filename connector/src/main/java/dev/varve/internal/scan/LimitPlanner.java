package dev.varve.internal.scan;

import dev.varve.internal.metadata.LiveFragment;
import java.util.Comparator;
import java.util.List;

/** Chooses fragments for a {@code LIMIT} that asks for no order. */
public final class LimitPlanner {
    private LimitPlanner() {}

    /** The fewest fragments that surely hold {@code limit} matching rows, or all if metadata cannot promise so many. */
    public static List<LiveFragment> firstRows(ScanInput input, int limit) {
        List<LiveFragment> largestFirst = input.pieces().stream()
                .filter(Piece::matchesWholly)
                .map(Piece::live)
                .sorted(Comparator.comparingLong(live -> -live.fragment().liveRows()))
                .toList();
        int count = 0;
        long rows = 0;
        while (rows < limit && count < largestFirst.size()) {
            rows += largestFirst.get(count++).fragment().liveRows();
        }
        return rows >= limit ? List.copyOf(largestFirst.subList(0, count)) : input.fragments();
    }
}
