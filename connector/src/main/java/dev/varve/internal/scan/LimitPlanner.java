package dev.varve.internal.scan;

import java.util.Comparator;
import java.util.List;

/** Chooses fragments for a {@code LIMIT} that asks for no order. */
final class LimitPlanner {
    private LimitPlanner() {}

    /**
     * The fewest splits that are certain to hold {@code limit} matching rows. Returns all splits if metadata cannot
     * prove that there are so many.
     */
    static List<Split> firstRows(ScanInput input, int limit) {
        List<Split> largestFirst = input.splits().stream()
                .filter(Split::allRowsMatch)
                .sorted(Comparator.comparingLong(split -> -split.fragment().liveRows()))
                .toList();
        int count = 0;
        long rows = 0;
        while (rows < limit && count < largestFirst.size()) {
            rows += largestFirst.get(count++).fragment().liveRows();
        }
        return rows >= limit ? largestFirst.subList(0, count) : input.splits();
    }
}
