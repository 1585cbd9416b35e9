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
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans a query for the top N rows, in all or for each key. Each task first reads the fragments whose rows may sort
 * earliest, so that it can soon skip the others.
 */
final class TopNPlanner {
    /**
     * A task that looks for the top rows of each key gets this many times the usual data. It reads only a few columns of
     * most rows, and each further task would return another set of rows for every key.
     */
    private static final int PER_KEY_TASK_GROWTH = 8;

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
    private final RowArrangement.Top top;
    private final OrderProof proof;
    private final FieldBounds key;
    private final boolean descending;
    private final Rank nullRank;
    private final Comparator<Rank> resultOrder;

    private TopNPlanner(ScanInput input, RowArrangement.Top top) {
        this.input = input;
        this.top = top;
        proof = new OrderProof(input, List.of(top.fieldId()));
        key = input.field(top.fieldId());
        descending = top.descending();
        nullRank = new Rank(top.nullsFirst() ? Section.NULLS_FIRST : Section.NULLS_LAST, Value.ofNull());
        Comparator<Value> values = descending ? Comparator.reverseOrder() : Comparator.naturalOrder();
        resultOrder = Comparator.comparing(Rank::section).thenComparing(Rank::value, values);
    }

    /** Plans at most {@code maxTasks} tasks, and leaves out the fragments that cannot hold any of the top rows. */
    static List<ScanTask> plan(ScanInput input, RowArrangement.Top top, int maxTasks) {
        if (top.limit() <= 0) {
            return List.of();
        }
        TopNPlanner planner = new TopNPlanner(input, top);
        List<Candidate> candidates =
                input.splits().stream().map(planner::candidate).toList();
        List<Split> bestFirst = planner.bestFirst(candidates.stream()
                .filter(planner.needed(candidates, top.onlyKey(), top.limit()))
                .map(Candidate::split));
        int count = Math.min(bestFirst.size(), maxTasks);
        return IntStream.range(0, count)
                .mapToObj(task -> IntStream.iterate(task, at -> at < bestFirst.size(), at -> at + count)
                        .mapToObj(bestFirst::get)
                        .toList())
                .map(splits -> new ScanTask(
                        List.of(), false, List.of(splits), List.of(), List.of(), planner.topRows(splits, null)))
                .toList();
    }

    /** Plans tasks that each return the top rows of every key that they meet. */
    static List<ScanTask> perKey(ScanInput input, RowArrangement.TopPerKey wanted) {
        TopNPlanner planner = new TopNPlanner(input, wanted.top());
        TaskSizing usual = input.sizing();
        TaskSizing larger = new TaskSizing(
                Math.min(usual.maxTaskBytes(), Long.MAX_VALUE / PER_KEY_TASK_GROWTH) * PER_KEY_TASK_GROWTH,
                usual.openCostBytes(),
                usual.parallelism());
        List<ScanTask> slices = new TaskPacker(larger, input.splits())
                .slice(planner.bestFirst(input.splits().stream())).stream()
                        .map(splits -> ScanTask.concatenating(splits, List.of(), List.of()))
                        .toList();
        return perKey(input, wanted, slices);
    }

    /** Makes tasks return only the top rows of each key. A task that promises an order sorts those rows. */
    static List<ScanTask> perKey(ScanInput input, RowArrangement.TopPerKey wanted, List<ScanTask> tasks) {
        TopNPlanner planner = new TopNPlanner(input, wanted.top());
        return tasks.stream()
                .map(task -> {
                    List<Split> splits = planner.bestFirst(task.splits());
                    boolean sorts = !task.order().isEmpty();
                    return new ScanTask(
                            task.order(),
                            task.backwards(),
                            sorts ? List.of() : List.of(splits),
                            sorts ? splits : List.of(),
                            task.groupKey(),
                            planner.topRows(splits, wanted));
                })
                .toList();
    }

    private List<Split> bestFirst(Stream<Split> splits) {
        return splits.map(this::candidate)
                .sorted(Comparator.comparing(Candidate::best, resultOrder))
                .map(Candidate::split)
                .toList();
    }

    private ScanTask.TopRows topRows(List<Split> splits, RowArrangement.@Nullable TopPerKey perKey) {
        Map<Long, ScanTask.LeadingKey> keys = new HashMap<>();
        for (Split split : splits) {
            keys.put(
                    split.fragmentId(),
                    new ScanTask.LeadingKey(key.of(input.fragmentOf(split)), proof.isSorted(split)));
        }
        return new ScanTask.TopRows(top, perKey, keys);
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
