package dev.varve.internal.scan;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the fragments that can hold the first rows of a sorted result. */
final class TopNPlanner {
    /** The parts of a sorted result, first to last. An unknown bound lies beyond every value, but not beyond NULL. */
    private enum Tier {
        NULLS_FIRST,
        BEFORE_VALUES,
        VALUE,
        AFTER_VALUES,
        NULLS_LAST
    }

    /** A place in the result. The value matters only in {@link Tier#VALUE}. */
    private record Rank(Tier tier, Value value) {}

    private record Entry(Split split, ValueBounds bounds, Rank best) {}

    /** At most so many rows of a fragment, of which none comes after {@code worst}. */
    private record Band(Rank worst, long rows) {}

    /** So many rows of a fragment surely match, and come no later than {@code worst}. */
    private record Promise(long fragmentId, Rank worst, long rows) {}

    private final ScanInput input;
    private final FieldBounds key;
    private final boolean descending;
    private final Rank nullRank;
    private final Comparator<Rank> earlier;

    private TopNPlanner(ScanInput input, RowArrangement.Top top) {
        this.input = input;
        key = input.field(top.fieldId());
        descending = top.descending();
        nullRank = new Rank(top.nullsFirst() ? Tier.NULLS_FIRST : Tier.NULLS_LAST, Value.ofNull());
        Comparator<Value> values = descending ? Comparator.reverseOrder() : Comparator.naturalOrder();
        earlier = Comparator.comparing(Rank::tier).thenComparing(Rank::value, values);
    }

    /**
     * At most {@code maxTasks} tasks over the fragments that can hold one of the first rows. Each task starts with the
     * fragments that may have the best keys, so that it can soon skip the others.
     */
    static List<ScanTask> plan(ScanInput input, RowArrangement.Top top, int maxTasks) {
        if (top.limit() <= 0) {
            return List.of();
        }
        TopNPlanner planner = new TopNPlanner(input, top);
        List<Entry> entries = input.splits().stream().map(planner::entry).toList();
        List<Entry> bestFirst = entries.stream()
                .filter(planner.needed(entries, top.onlyKey(), top.limit()))
                .sorted(Comparator.comparing(Entry::best, planner.earlier))
                .toList();
        OrderProof proof = new OrderProof(input, List.of(top.fieldId()));
        int count = Math.min(bestFirst.size(), maxTasks);
        List<ScanTask> tasks = new ArrayList<>();
        for (int task = 0; task < count; task++) {
            List<Split> splits = new ArrayList<>();
            Map<Long, ScanTask.LeadingKey> keys = new HashMap<>();
            for (int at = task; at < bestFirst.size(); at += count) {
                Entry entry = bestFirst.get(at);
                splits.add(entry.split);
                keys.put(entry.split.fragmentId(), new ScanTask.LeadingKey(entry.bounds, proof.ascends(entry.split)));
            }
            tasks.add(new ScanTask(List.of(), List.of(splits), List.of(), List.of(), new ScanTask.TopRows(top, keys)));
        }
        return tasks;
    }

    /** Finds the earliest rank by which {@code limit} rows are promised. Only the fragments that promise them, and those that may have an earlier row, are needed. */
    private Predicate<Entry> needed(List<Entry> entries, boolean onlyKey, int limit) {
        List<Promise> promises = entries.stream()
                .filter(entry -> entry.split.matchesWholly())
                .flatMap(entry -> promises(entry).stream())
                .sorted(Comparator.comparing(Promise::worst, earlier))
                .toList();
        Set<Long> promisers = new HashSet<>();
        long rows = 0;
        for (Promise promise : promises) {
            promisers.add(promise.fragmentId);
            rows += promise.rows;
            if (rows >= limit) {
                return entry -> {
                    int place = earlier.compare(entry.best, promise.worst);
                    return place < 0 || (place == 0 && !onlyKey) || promisers.contains(entry.split.fragmentId());
                };
            }
        }
        return entry -> true;
    }

    private Entry entry(Split split) {
        ValueBounds bounds = key.of(input.fragmentOf(split));
        boolean nullLeads = !bounds.hasValue() || (bounds.hasNull() && nullRank.tier == Tier.NULLS_FIRST);
        return new Entry(
                split,
                bounds,
                nullLeads ? nullRank : rank(descending ? bounds.upper() : bounds.lower(), Tier.BEFORE_VALUES));
    }

    /** Counts may be high, so the live rows are taken to fill the latest bands first. */
    private List<Promise> promises(Entry entry) {
        long left = entry.split.fragment().liveRows();
        List<Band> bands = bands(entry, left);
        bands.sort(Comparator.comparing(Band::worst, earlier.reversed()));
        List<Promise> promises = new ArrayList<>();
        for (Band band : bands) {
            long rows = Math.min(left, band.rows);
            if (rows > 0) {
                promises.add(new Promise(entry.split.fragmentId(), band.worst, rows));
                left -= rows;
            }
        }
        return promises;
    }

    private List<Band> bands(Entry entry, long liveRows) {
        ValueBounds bounds = entry.bounds;
        ColumnStats stats =
                key.stats(input.fragmentOf(entry.split)).orElse(new ColumnStats(null, null, liveRows, liveRows, 0, false));
        List<Band> bands = new ArrayList<>();
        if (bounds.hasNull()) {
            bands.add(new Band(nullRank, stats.nulls()));
        }
        if (bounds.hasValue()) {
            Value upper = stats.nans() > 0 ? stats.upper() : bounds.upper();
            long numbers = stats.values() - (stats.exact() ? stats.nans() : 0);
            bands.add(new Band(rank(descending ? bounds.lower() : upper, Tier.AFTER_VALUES), numbers));
            if (stats.nans() > 0) {
                bands.add(new Band(new Rank(Tier.VALUE, ValueBounds.NAN), stats.nans()));
            }
        }
        return bands;
    }

    private static Rank rank(@Nullable Value bound, Tier ifUnknown) {
        return bound == null ? new Rank(ifUnknown, Value.ofNull()) : new Rank(Tier.VALUE, bound);
    }
}
