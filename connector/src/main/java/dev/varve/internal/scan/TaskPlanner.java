package dev.varve.internal.scan;

import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Packs splits into tasks. A plan reads each row that may pass the filters exactly once. It is the same in whatever
 * order the fragments are given. All sort orders here are ascending with nulls first.
 */
public final class TaskPlanner {
    /**
     * The most runs that a task merges. Any further runs are sorted instead, because a sort can spill to disk and so
     * uses bounded memory.
     */
    public static final int MAX_FAN_IN = 32;

    /** An order counts as free if it adds no more than this many tasks, or no more than a quarter of the tasks. */
    private static final int MAX_EXTRA_TASKS = 8;

    private TaskPlanner() {}

    /**
     * Plans balanced tasks that neither merge nor sort. They deliver the longest prefix of {@code wanted} that needs
     * only a few extra tasks.
     */
    public static ScanPlan free(ScanInput input, List<Integer> wanted) {
        TaskPacker packer = new TaskPacker(input);
        List<List<Split>> unordered = packer.slice(input.splits());
        int limit = unordered.size() + Math.max(MAX_EXTRA_TASKS, unordered.size() / 4);
        return longestPrefix(input, wanted, () -> concatenating(unordered, List.of()), proof -> {
            List<List<Split>> slices = SortedRuns.toRuns(proof, input.splits()).stream()
                    .flatMap(run -> packer.slice(run).stream())
                    .toList();
            return slices.size() <= limit ? Optional.of(concatenating(slices, proof.order())) : Optional.empty();
        });
    }

    /** Plans balanced tasks that each deliver {@code order}, merging and sorting where necessary. */
    public static ScanPlan merged(ScanInput input, List<Integer> order) {
        if (order.isEmpty()) {
            return free(input, order);
        }
        OrderProof proof = new OrderProof(input, order);
        // Put the runs one after another, so that a task has to merge only if it spans the end of a run.
        List<Split> sequence = Stream.concat(
                        SortedRuns.toRuns(proof, input.splits()).stream().flatMap(List::stream),
                        proof.unproved(input.splits()).stream())
                .toList();
        return ordered(proof, merging(proof, new TaskPacker(input).slice(sequence)));
    }

    /**
     * Plans one task for each distinct value of the keys, in ascending order of those values.
     *
     * @param keys some of {@link #commonPartitionFields}
     * @param mayMerge whether tasks may merge and sort to deliver all of {@code order}. Otherwise they deliver only the
     *     prefix that needs neither.
     */
    public static ScanPlan grouped(ScanInput input, List<PartitionField> keys, List<Integer> order, boolean mayMerge) {
        SortedMap<List<Value>, List<Split>> groups = PartitionGrouping.groups(input, keys);
        Function<OrderProof, List<ScanTask>> merged = proof -> groups.entrySet().stream()
                .map(group -> SortedRuns.merging(proof, group.getValue(), group.getKey()))
                .toList();
        if (mayMerge && !order.isEmpty()) {
            OrderProof proof = new OrderProof(input, order);
            return ordered(proof, merged.apply(proof)).groupedBy(keys);
        }
        Supplier<List<ScanTask>> unordered = () -> groups.entrySet().stream()
                .map(group -> ScanTask.concatenating(group.getValue(), List.of(), group.getKey()))
                .toList();
        return longestPrefix(
                        input,
                        order,
                        unordered,
                        proof -> Optional.of(merged.apply(proof))
                                .filter(tasks -> tasks.stream()
                                        .allMatch(task -> task.runs().size() == 1)))
                .groupedBy(keys);
    }

    /**
     * Returns the longest prefix of {@code wanted} by which at least half of the rows are known to be sorted. The reader
     * sorts the other fragments itself.
     *
     * @param counted the fragments whose order counts
     */
    public static List<Integer> sortedPrefix(ScanInput input, List<Integer> wanted, Predicate<LiveFragment> counted) {
        for (int length = wanted.size(); length > 0; length--) {
            OrderProof proof = new OrderProof(input, wanted.subList(0, length));
            long lead = 0;
            for (Split split : input.splits()) {
                boolean sorted = proof.isSorted(split) && counted.test(input.fragmentOf(split));
                lead += sorted ? split.fragment().liveRows() : -split.fragment().liveRows();
            }
            if (lead >= 0) {
                return proof.order();
            }
        }
        return List.of();
    }

    /** The number of tasks that {@link #grouped} plans. */
    public static int countGroups(ScanInput input, List<PartitionField> keys) {
        return PartitionGrouping.groups(input, keys).size();
    }

    /**
     * The partition fields by which the scan can be grouped. These are the fields of the default spec that every
     * fragment's spec has too, and that put equal values in the same partition.
     */
    public static List<PartitionField> commonPartitionFields(ScanInput input) {
        return PartitionGrouping.commonFields(input);
    }

    /**
     * Plans balanced tasks that together deliver {@code order} when they are read one after another. The order must
     * have at least one column. Rows with the same value in its first column are in the same task.
     */
    public static ScanPlan ranges(ScanInput input, List<Integer> order) {
        OrderProof proof = new OrderProof(input, order);
        List<ScanTask> tasks = merging(proof, KeyRanges.divide(input, order.get(0)));
        return new ScanPlan(tasks, order, "disjoint key ranges, " + OrderExplanation.delivered(proof, tasks));
    }

    /** Plans balanced tasks that each read whole fragments, by ascending id. */
    public static ScanPlan byFragment(ScanInput input) {
        List<ScanTask> tasks = concatenating(new TaskPacker(input).distributeWhole(input.splits()), List.of());
        return new ScanPlan(tasks, List.of(), OrderExplanation.UNORDERED);
    }

    /**
     * Plans for the longest prefix of {@code wanted} that {@code attempt} can deliver. If that is not all of it, the
     * plan's explanation says why.
     *
     * @param attempt is called for a prefix by which all fragments are sorted. It returns empty if they overlap too
     *     much.
     */
    private static ScanPlan longestPrefix(
            ScanInput input,
            List<Integer> wanted,
            Supplier<List<ScanTask>> unordered,
            Function<OrderProof, Optional<List<ScanTask>>> attempt) {
        String reason = "";
        for (int length = wanted.size(); length > 0; length--) {
            OrderProof proof = new OrderProof(input, wanted.subList(0, length));
            boolean certified = proof.unprovedFragments() == 0;
            Optional<List<ScanTask>> tasks = certified ? attempt.apply(proof) : Optional.empty();
            if (tasks.isPresent()) {
                return new ScanPlan(
                        tasks.get(), proof.order(), OrderExplanation.delivered(proof, tasks.get()) + reason);
            }
            if (length == wanted.size()) {
                reason = "; " + (certified ? OrderExplanation.overlapping(proof) : OrderExplanation.uncertified(proof));
            }
        }
        return new ScanPlan(unordered.get(), List.of(), OrderExplanation.UNORDERED + reason);
    }

    private static ScanPlan ordered(OrderProof proof, List<ScanTask> tasks) {
        return new ScanPlan(tasks, proof.order(), OrderExplanation.delivered(proof, tasks));
    }

    private static List<ScanTask> concatenating(List<List<Split>> tasks, List<Integer> order) {
        return tasks.stream()
                .map(splits -> ScanTask.concatenating(splits, order, List.of()))
                .toList();
    }

    private static List<ScanTask> merging(OrderProof proof, List<List<Split>> tasks) {
        return tasks.stream()
                .map(splits -> SortedRuns.merging(proof, splits, List.of()))
                .toList();
    }
}
