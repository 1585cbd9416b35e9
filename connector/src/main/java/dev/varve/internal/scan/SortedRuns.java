package dev.varve.internal.scan;

import dev.varve.internal.types.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Arranges pieces into runs: sequences that ascend when read one after another. */
final class SortedRuns {
    private static final Comparator<Piece> BY_KEYS = Comparator.comparing(Piece::firstKey, Value::compareKeys)
            .thenComparing(Piece::lastKey, Value::compareKeys)
            .thenComparingLong(Piece::id);

    private SortedRuns() {}

    /**
     * The fewest runs that hold all the pieces that ascend, heaviest first. A piece joins the run that ends nearest
     * before it, which keeps the bulk of a table in one run and leaves late arrivals in small ones.
     */
    static List<List<Piece>> chain(List<Piece> pieces) {
        List<List<Piece>> runs = new ArrayList<>();
        TreeMap<List<Value>, Deque<List<Piece>>> byEnd = new TreeMap<>(Value::compareKeys);
        for (Piece piece :
                pieces.stream().filter(Piece::ascends).sorted(BY_KEYS).toList()) {
            Map.Entry<List<Value>, Deque<List<Piece>>> before = byEnd.floorEntry(piece.firstKey());
            List<Piece> run;
            if (before == null) {
                run = new ArrayList<>();
                runs.add(run);
            } else {
                run = before.getValue().pop();
                if (before.getValue().isEmpty()) {
                    byEnd.remove(before.getKey());
                }
            }
            run.add(piece);
            byEnd.computeIfAbsent(piece.lastKey(), key -> new ArrayDeque<>(1)).push(run);
        }
        return heaviestFirst(runs);
    }

    /** A task that reads the pieces as they stand, which must deliver {@code order}. */
    static ScanTask concatenating(List<Piece> pieces, List<Integer> order, List<Value> groupKey) {
        return new ScanTask(List.copyOf(order), List.of(Piece.splits(pieces)), List.of(), groupKey);
    }

    /** A task that delivers {@code order}, by merging and sorting as little as it can. */
    static ScanTask merging(List<Piece> pieces, List<Integer> order, List<Value> groupKey) {
        List<List<Piece>> runs = chain(pieces);
        int merged = Math.min(runs.size(), TaskPlanner.MAX_FAN_IN);
        List<Piece> unsorted = new ArrayList<>(unproved(pieces));
        runs.subList(merged, runs.size()).forEach(unsorted::addAll);
        return new ScanTask(
                List.copyOf(order),
                runs.subList(0, merged).stream().map(Piece::splits).toList(),
                Piece.splits(unsorted),
                groupKey);
    }

    static List<Piece> unproved(List<Piece> pieces) {
        return pieces.stream().filter(piece -> !piece.ascends()).toList();
    }

    /** Equal weights keep their sequence. */
    static List<List<Piece>> heaviestFirst(List<List<Piece>> lists) {
        record Weighed(List<Piece> pieces, long weight) {}
        return lists.stream()
                .map(pieces -> new Weighed(pieces, Piece.weigh(pieces)))
                .sorted(Comparator.comparingLong(Weighed::weight).reversed())
                .map(Weighed::pieces)
                .toList();
    }
}
