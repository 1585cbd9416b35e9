package dev.varve.internal.scan;

import dev.varve.internal.types.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Arranges splits into runs: sequences that ascend when read one after another. */
final class SortedRuns {
    private record Keyed(Split split, OrderProof.KeySpan keys) {}

    private static final Comparator<Keyed> BY_KEYS = Comparator.comparing((Keyed each) -> each.keys.first(), Value::compareKeys)
            .thenComparing(each -> each.keys.last(), Value::compareKeys)
            .thenComparingLong(each -> each.split.fragmentId());

    private SortedRuns() {}

    /**
     * The fewest runs that hold all the splits that ascend, heaviest first. A split joins the run that ends nearest
     * before it, which keeps the bulk of a table in one run and leaves late arrivals in small ones.
     */
    static List<List<Split>> chain(OrderProof proof, List<Split> splits) {
        List<List<Split>> runs = new ArrayList<>();
        TreeMap<List<Value>, Deque<List<Split>>> byEnd = new TreeMap<>(Value::compareKeys);
        List<Keyed> ascending = splits.stream()
                .filter(proof::ascends)
                .map(split -> new Keyed(split, proof.keys(split)))
                .sorted(BY_KEYS)
                .toList();
        for (Keyed next : ascending) {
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

    /** A task that delivers the proof's order, by merging and sorting as little as it can. */
    static ScanTask merging(OrderProof proof, List<Split> splits, List<Value> groupKey) {
        List<List<Split>> runs = chain(proof, splits);
        int merged = Math.min(runs.size(), TaskPlanner.MAX_FAN_IN);
        List<Split> unsorted = new ArrayList<>(proof.unproved(splits));
        runs.subList(merged, runs.size()).forEach(unsorted::addAll);
        return new ScanTask(
                proof.order(), runs.subList(0, merged).stream().map(List::copyOf).toList(), List.copyOf(unsorted), groupKey, null);
    }
}
