package dev.varve.internal.scan;

import dev.varve.internal.metadata.PartitionField;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Packs fragments into tasks. A plan holds each row that may pass the filters exactly once, and does not depend on the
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
        List<Piece> pieces = input.pieces();
        TaskPacker packer = new TaskPacker(input.sizing(), pieces);
        List<List<Piece>> unordered = packer.slice(pieces);
        int limit = unordered.size() + Math.max(SPARE_TASKS, unordered.size() / 4);
        return longestPrefix(input, pieces, wanted, () -> concatenating(unordered, List.of()), (keyed, order) -> {
            List<List<Piece>> slices = SortedRuns.chain(keyed).stream()
                    .flatMap(run -> packer.slice(run).stream())
                    .toList();
            return slices.size() <= limit ? Optional.of(concatenating(slices, order)) : Optional.empty();
        });
    }

    /** Balanced tasks that each deliver {@code order}, whatever the fragments are like. */
    public static ScanPlan merged(ScanInput input, List<Integer> order) {
        if (order.isEmpty()) {
            return free(input, order);
        }
        List<Piece> pieces = OrderProof.keyed(input, input.pieces(), order);
        // With each run laid out whole, a task merges only where one run ends and the next starts.
        List<Piece> sequence = Stream.concat(
                        SortedRuns.chain(pieces).stream().flatMap(List::stream), SortedRuns.unproved(pieces).stream())
                .toList();
        return ordered(input, order, pieces, merging(new TaskPacker(input.sizing(), pieces).slice(sequence), order));
    }

    /**
     * One task for each distinct key, by ascending key.
     *
     * @param keys some of {@link #commonPartitionFields}
     * @param mayMerge whether to deliver all of {@code order}, or only the prefix that concatenation gives
     */
    public static ScanPlan grouped(ScanInput input, List<PartitionField> keys, List<Integer> order, boolean mayMerge) {
        List<Piece> pieces = input.pieces();
        BiFunction<List<Piece>, List<Integer>, List<ScanTask>> tasks =
                (all, by) -> PartitionGrouping.groups(input.layout(), all, keys).entrySet().stream()
                        .map(group -> by.isEmpty()
                                ? SortedRuns.concatenating(group.getValue(), by, group.getKey())
                                : SortedRuns.merging(group.getValue(), by, group.getKey()))
                        .toList();
        if (mayMerge && !order.isEmpty()) {
            List<Piece> keyed = OrderProof.keyed(input, pieces, order);
            return ordered(input, order, keyed, tasks.apply(keyed, order));
        }
        return longestPrefix(
                input,
                pieces,
                order,
                () -> tasks.apply(pieces, List.of()),
                (keyed, prefix) -> Optional.of(tasks.apply(keyed, prefix))
                        .filter(all -> all.stream().allMatch(task -> task.runs().size() == 1)));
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
        List<Piece> pieces = OrderProof.keyed(input, input.pieces(), order);
        List<ScanTask> tasks = merging(KeyRanges.divide(input, pieces, order.get(0)), order);
        return new ScanPlan(
                tasks, order, "disjoint key ranges, " + OrderExplanation.delivered(input, order, pieces, tasks));
    }

    /** Balanced tasks that each read whole fragments, by ascending id. */
    public static ScanPlan byFragment(ScanInput input) {
        List<Piece> pieces = input.pieces();
        List<ScanTask> tasks = concatenating(new TaskPacker(input.sizing(), pieces).deal(pieces), List.of());
        return new ScanPlan(tasks, List.of(), OrderExplanation.UNORDERED);
    }

    /**
     * Tries ever shorter prefixes of {@code wanted}, and says what stands in the way of the whole.
     *
     * @param attempt is given pieces that all ascend by a prefix, and yields nothing if they overlap too much
     */
    private static ScanPlan longestPrefix(
            ScanInput input,
            List<Piece> pieces,
            List<Integer> wanted,
            Supplier<List<ScanTask>> unordered,
            BiFunction<List<Piece>, List<Integer>, Optional<List<ScanTask>>> attempt) {
        String obstacle = "";
        for (int length = wanted.size(); length > 0; length--) {
            List<Integer> order = wanted.subList(0, length);
            List<Piece> keyed = OrderProof.keyed(input, pieces, order);
            boolean certified = keyed.stream().allMatch(Piece::ascends);
            Optional<List<ScanTask>> tasks = certified ? attempt.apply(keyed, order) : Optional.empty();
            if (tasks.isPresent()) {
                return new ScanPlan(
                        tasks.get(), order, OrderExplanation.delivered(input, order, keyed, tasks.get()) + obstacle);
            }
            if (length == wanted.size()) {
                obstacle = "; "
                        + (certified
                                ? OrderExplanation.overlapping(input, order)
                                : OrderExplanation.uncertified(input, order, keyed));
            }
        }
        return new ScanPlan(unordered.get(), List.of(), OrderExplanation.UNORDERED + obstacle);
    }

    private static ScanPlan ordered(ScanInput input, List<Integer> order, List<Piece> pieces, List<ScanTask> tasks) {
        return new ScanPlan(tasks, order, OrderExplanation.delivered(input, order, pieces, tasks));
    }

    private static List<ScanTask> concatenating(List<List<Piece>> tasks, List<Integer> order) {
        return tasks.stream()
                .map(pieces -> SortedRuns.concatenating(pieces, order, List.of()))
                .toList();
    }

    private static List<ScanTask> merging(List<List<Piece>> tasks, List<Integer> order) {
        return tasks.stream()
                .map(pieces -> SortedRuns.merging(pieces, order, List.of()))
                .toList();
    }
}
