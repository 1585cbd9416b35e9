package dev.varve.internal.scan;

import dev.varve.internal.types.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Arranges splits into runs. A run is a list of splits whose rows are sorted when the splits are read one after
 * another.
 */
final class SortedRuns {
    private record SplitWithKeys(Split split, OrderProof.KeySpan keys) {}

    private static final Comparator<SplitWithKeys> BY_KEYS = Comparator.comparing(
                    (SplitWithKeys each) -> each.keys.first(), Value::compareKeys)
            .thenComparing(each -> each.keys.last(), Value::compareKeys)
            .thenComparingLong(each -> each.split.fragmentId());

    private SortedRuns() {}

    /**
     * Puts the sorted splits into as few runs as possible, and returns the heaviest run first. Each split is added to
     * the run that ends closest before it. That keeps most of a table in one run, and leaves late rows in small runs.
     */
    static List<List<Split>> toRuns(OrderProof proof, List<Split> splits) {
        List<List<Split>> runs = new ArrayList<>();
        TreeMap<List<Value>, Deque<List<Split>>> byEnd = new TreeMap<>(Value::compareKeys);
        List<SplitWithKeys> ascending = splits.stream()
                .filter(proof::isSorted)
                .map(split -> new SplitWithKeys(split, proof.keys(split)))
                .sorted(BY_KEYS)
                .toList();
        for (SplitWithKeys next : ascending) {
            Map.Entry<List<Value>, Deque<List<Split>>> before = byEnd.floorEntry(next.keys.first());
            List<Split> run;
            if (before == null) {
                run = new ArrayList<>();
                runs.add(run);
            } else {
                run = before.getValue().pop();
                if (before.getValue().isEmpty()) {
                    byEnd.remove(before.getKey());
                }
            }
            run.add(next.split);
            byEnd.computeIfAbsent(next.keys.last(), key -> new ArrayDeque<>(1)).push(run);
        }
        return proof.input().sizing().heaviestFirst(runs);
    }

    /** A task that delivers the proof's order with as little merging and sorting as possible. */
    static ScanTask merging(OrderProof proof, List<Split> splits, List<Value> groupKey) {
        List<List<Split>> runs = toRuns(proof, splits);
        int merged = Math.min(runs.size(), TaskPlanner.MAX_FAN_IN);
        List<Split> unsorted = new ArrayList<>(proof.unproved(splits));
        runs.subList(merged, runs.size()).forEach(unsorted::addAll);
        return new ScanTask(
                proof.order(),
                false,
                runs.subList(0, merged).stream().map(List::copyOf).toList(),
                List.copyOf(unsorted),
                groupKey,
                null);
    }
}
