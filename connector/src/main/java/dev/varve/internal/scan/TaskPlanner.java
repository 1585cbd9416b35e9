package dev.varve.internal.scan;

import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Packs splits into tasks. A plan holds each row that may pass the filters exactly once, and does not depend on the
 * sequence in which the fragments are given. Orders are ascending with nulls first.
 */
public final class TaskPlanner {
    /** The most runs that a task merges. The rest are sorted, which can spill, so memory stays bounded. */
    public static final int MAX_FAN_IN = 32;

    /** An order counts as free if it adds no more than this many tasks, or a quarter if that is more. */
    private static final int SPARE_TASKS = 8;

    private TaskPlanner() {}

    /** Balanced tasks of one run each, which deliver the longest prefix of {@code wanted} that costs next to nothing. */
    public static ScanPlan free(ScanInput input, List<Integer> wanted) {
        TaskPacker packer = new TaskPacker(input);
        List<List<Split>> unordered = packer.slice(input.splits());
        int limit = unordered.size() + Math.max(SPARE_TASKS, unordered.size() / 4);
        return longestPrefix(input, wanted, () -> concatenating(unordered, List.of()), proof -> {
            List<List<Split>> slices = SortedRuns.chain(proof, input.splits()).stream()
                    .flatMap(run -> packer.slice(run).stream())
                    .toList();
            return slices.size() <= limit ? Optional.of(concatenating(slices, proof.order())) : Optional.empty();
        });
    }

    /** Balanced tasks that each deliver {@code order}, whatever the fragments are like. */
    public static ScanPlan merged(ScanInput input, List<Integer> order) {
        if (order.isEmpty()) {
            return free(input, order);
        }
        OrderProof proof = new OrderProof(input, order);
        // The runs are laid end to end, so a task has to merge only where one run ends and the next starts.
        List<Split> sequence = Stream.concat(
                        SortedRuns.chain(proof, input.splits()).stream().flatMap(List::stream),
                        proof.unproved(input.splits()).stream())
                .toList();
        return ordered(proof, merging(proof, new TaskPacker(input).slice(sequence)));
    }

    /**
     * One task for each distinct key, by ascending key.
     *
     * @param keys some of {@link #commonPartitionFields}
     * @param mayMerge whether to deliver all of {@code order}, or only the prefix that concatenation gives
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
        return longestPrefix(input, order, unordered, proof -> Optional.of(merged.apply(proof))
                        .filter(tasks -> tasks.stream().allMatch(task -> task.runs().size() == 1)))
                .groupedBy(keys);
    }

    /** The fields of the default spec by which every fragment is partitioned, and which keep equal values together. */
    public static List<PartitionField> commonPartitionFields(ScanInput input) {
        return PartitionGrouping.commonFields(input);
    }

    /**
     * Balanced tasks that deliver {@code order}, which is not empty, when read one after another. Rows that agree in its
     * first column are in one task.
     */
    public static ScanPlan ranges(ScanInput input, List<Integer> order) {
        OrderProof proof = new OrderProof(input, order);
        List<ScanTask> tasks = merging(proof, KeyRanges.divide(input, order.get(0)));
        return new ScanPlan(tasks, order, "disjoint key ranges, " + OrderExplanation.delivered(proof, tasks));
    }

    /** Balanced tasks that each read whole fragments, by ascending id. */
    public static ScanPlan byFragment(ScanInput input) {
        List<ScanTask> tasks = concatenating(new TaskPacker(input).deal(input.splits()), List.of());
        return new ScanPlan(tasks, List.of(), OrderExplanation.UNORDERED);
    }

    /**
     * Tries ever shorter prefixes of {@code wanted}. If it cannot deliver all of it, the explanation says why.
     *
     * @param attempt is given the proof that all fragments ascend by a prefix, and returns nothing if they overlap too much
     */
    private static ScanPlan longestPrefix(
            ScanInput input,
            List<Integer> wanted,
            Supplier<List<ScanTask>> unordered,
            Function<OrderProof, Optional<List<ScanTask>>> attempt) {
        String obstacle = "";
        for (int length = wanted.size(); length > 0; length--) {
            OrderProof proof = new OrderProof(input, wanted.subList(0, length));
            boolean certified = proof.unprovedFragments() == 0;
            Optional<List<ScanTask>> tasks = certified ? attempt.apply(proof) : Optional.empty();
            if (tasks.isPresent()) {
                return new ScanPlan(tasks.get(), proof.order(), OrderExplanation.delivered(proof, tasks.get()) + obstacle);
            }
            if (length == wanted.size()) {
                obstacle = "; " + (certified ? OrderExplanation.overlapping(proof) : OrderExplanation.uncertified(proof));
            }
        }
        return new ScanPlan(unordered.get(), List.of(), OrderExplanation.UNORDERED + obstacle);
    }

    private static ScanPlan ordered(OrderProof proof, List<ScanTask> tasks) {
        return new ScanPlan(tasks, proof.order(), OrderExplanation.delivered(proof, tasks));
    }

    private static List<ScanTask> concatenating(List<List<Split>> tasks, List<Integer> order) {
        return tasks.stream().map(splits -> ScanTask.concatenating(splits, order, List.of())).toList();
    }

    private static List<ScanTask> merging(OrderProof proof, List<List<Split>> tasks) {
        return tasks.stream().map(splits -> SortedRuns.merging(proof, splits, List.of())).toList();
    }
}
