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

/** Plans a top-N query. It leaves out the fragments that cannot hold any of the first rows of the sorted result. */
final class TopNPlanner {
    /**
     * The sections of a sorted result, in order. An unknown bound is placed before or after all values, but never
     * beyond the NULLs.
     */
    private enum Section {
        NULLS_FIRST,
        BEFORE_VALUES,
        VALUE,
        AFTER_VALUES,
        NULLS_LAST
    }

    /** A place in the sorted result. The value matters only in {@link Section#VALUE}. */
    private record Rank(Section section, Value value) {}

    private record Candidate(Split split, ValueBounds bounds, Rank best) {}

    /**
     * A fragment's NULLs, NaNs or other values. There are at most {@code rows} of them, and none sorts after {@code
     * worst}.
     */
    private record RowsOfKind(Rank worst, long rows) {}

    /** A number of rows in a fragment that are certain to match the filters and to sort no later than {@code worst}. */
    private record Guarantee(long fragmentId, Rank worst, long rows) {}

    private final ScanInput input;
    private final FieldBounds key;
    private final boolean descending;
    private final Rank nullRank;
    private final Comparator<Rank> resultOrder;

    private TopNPlanner(ScanInput input, RowArrangement.Top top) {
        this.input = input;
        key = input.field(top.fieldId());
        descending = top.descending();
        nullRank = new Rank(top.nullsFirst() ? Section.NULLS_FIRST : Section.NULLS_LAST, Value.ofNull());
        Comparator<Value> values = descending ? Comparator.reverseOrder() : Comparator.naturalOrder();
        resultOrder = Comparator.comparing(Rank::section).thenComparing(Rank::value, values);
    }

    /**
     * Plans at most {@code maxTasks} tasks. Each task first reads the fragments whose keys may sort earliest, so that
     * it can soon skip the others.
     */
    static List<ScanTask> plan(ScanInput input, RowArrangement.Top top, int maxTasks) {
        if (top.limit() <= 0) {
            return List.of();
        }
        TopNPlanner planner = new TopNPlanner(input, top);
        List<Candidate> candidates =
                input.splits().stream().map(planner::candidate).toList();
        List<Candidate> bestFirst = candidates.stream()
                .filter(planner.needed(candidates, top.onlyKey(), top.limit()))
                .sorted(Comparator.comparing(Candidate::best, planner.resultOrder))
                .toList();
        OrderProof proof = new OrderProof(input, List.of(top.fieldId()));
        int count = Math.min(bestFirst.size(), maxTasks);
        List<ScanTask> tasks = new ArrayList<>();
        for (int task = 0; task < count; task++) {
            List<Split> splits = new ArrayList<>();
            Map<Long, ScanTask.LeadingKey> keys = new HashMap<>();
            for (int at = task; at < bestFirst.size(); at += count) {
                Candidate candidate = bestFirst.get(at);
                splits.add(candidate.split);
                keys.put(
                        candidate.split.fragmentId(),
                        new ScanTask.LeadingKey(candidate.bounds, proof.isSorted(candidate.split)));
            }
            tasks.add(new ScanTask(List.of(), List.of(splits), List.of(), List.of(), new ScanTask.TopRows(top, keys)));
        }
        return tasks;
    }

    /**
     * Decides which fragments must be read. It finds the earliest rank by which {@code limit} rows are guaranteed. The
     * fragments that guarantee those rows are needed, and so is any that may have an earlier row. If further keys break
     * ties, so is any that may have a row of that same rank.
     */
    private Predicate<Candidate> needed(List<Candidate> candidates, boolean onlyKey, int limit) {
        List<Guarantee> guarantees = candidates.stream()
                .filter(candidate -> candidate.split.allRowsMatch())
                .flatMap(candidate -> guarantees(candidate).stream())
                .sorted(Comparator.comparing(Guarantee::worst, resultOrder))
                .toList();
        Set<Long> guaranteeingFragments = new HashSet<>();
        long rows = 0;
        for (Guarantee guarantee : guarantees) {
            guaranteeingFragments.add(guarantee.fragmentId);
            rows += guarantee.rows;
            if (rows >= limit) {
                return candidate -> {
                    int comparison = resultOrder.compare(candidate.best, guarantee.worst);
                    return comparison < 0
                            || (comparison == 0 && !onlyKey)
                            || guaranteeingFragments.contains(candidate.split.fragmentId());
                };
            }
        }
        return candidate -> true;
    }

    private Candidate candidate(Split split) {
        ValueBounds bounds = key.of(input.fragmentOf(split));
        boolean nullLeads = !bounds.hasValue() || (bounds.hasNull() && nullRank.section == Section.NULLS_FIRST);
        return new Candidate(
                split,
                bounds,
                nullLeads ? nullRank : rank(descending ? bounds.upper() : bounds.lower(), Section.BEFORE_VALUES));
    }

    /**
     * The rows that a fragment guarantees. The counts in its statistics may be too high, so this assumes the worst
     * case: the live rows are of the kinds that sort last.
     */
    private List<Guarantee> guarantees(Candidate candidate) {
        long left = candidate.split.fragment().liveRows();
        List<RowsOfKind> kinds = kinds(candidate, left);
        kinds.sort(Comparator.comparing(RowsOfKind::worst, resultOrder.reversed()));
        List<Guarantee> guarantees = new ArrayList<>();
        for (RowsOfKind kind : kinds) {
            long rows = Math.min(left, kind.rows);
            if (rows > 0) {
                guarantees.add(new Guarantee(candidate.split.fragmentId(), kind.worst, rows));
                left -= rows;
            }
        }
        return guarantees;
    }

    private List<RowsOfKind> kinds(Candidate candidate, long liveRows) {
        ValueBounds bounds = candidate.bounds;
        ColumnStats stats = key.stats(input.fragmentOf(candidate.split))
                .orElse(new ColumnStats(null, null, liveRows, liveRows, 0, false));
        List<RowsOfKind> kinds = new ArrayList<>();
        if (bounds.hasNull()) {
            kinds.add(new RowsOfKind(nullRank, stats.nulls()));
        }
        if (bounds.hasValue()) {
            Value upper = stats.nans() > 0 ? stats.upper() : bounds.upper();
            long numbers = stats.values() - (stats.exact() ? stats.nans() : 0);
            kinds.add(new RowsOfKind(rank(descending ? bounds.lower() : upper, Section.AFTER_VALUES), numbers));
            if (stats.nans() > 0) {
                kinds.add(new RowsOfKind(new Rank(Section.VALUE, ValueBounds.NAN), stats.nans()));
            }
        }
        return kinds;
    }

    private static Rank rank(@Nullable Value bound, Section ifUnknown) {
        return bound == null ? new Rank(ifUnknown, Value.ofNull()) : new Rank(Section.VALUE, bound);
    }
}
