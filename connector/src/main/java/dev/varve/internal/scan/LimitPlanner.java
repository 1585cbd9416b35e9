package dev.varve.internal.scan;

import java.util.Comparator;
import java.util.List;

/** Chooses fragments for a {@code LIMIT} that asks for no order. */
final class LimitPlanner {
    private LimitPlanner() {}

    /** The fewest splits that surely hold {@code limit} matching rows, or all of them if metadata cannot promise so many. */
    static List<Split> firstRows(ScanInput input, int limit) {
        List<Split> largestFirst = input.splits().stream()
                .filter(Split::matchesWholly)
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
