package dev.varve.internal.scan;

import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.types.MetadataField;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Plans the tasks that deliver the {@link RowArrangement} that a query asked for.
 *
 * @param isOutput whether the scan returns the column with this id. Spark cannot use an order or a grouping by a column
 *     that it does not get.
 * @param offersOrder whether to deliver an order and a grouping that the query did not ask for, if they cost nothing
 * @param joinsOnKeySubsets whether Spark may join on only some of the grouping keys. It then concatenates groups but
 *     still trusts their order, so a scan that is grouped by several keys must not promise an order.
 */
public record ArrangementPlanner(
        ScanInput input, IntPredicate isOutput, boolean offersOrder, boolean joinsOnKeySubsets) {
    private static final int ALWAYS_ALLOWED_TASKS = 64;

    public ScanPlan plan(RowArrangement arrangement) {
        if (arrangement instanceof RowArrangement.Merged merged) {
            return TaskPlanner.merged(input.withSortColumnsFixed(), merged.order());
        } else if (arrangement instanceof RowArrangement.Ranges ranges) {
            return TaskPlanner.ranges(input.withSortColumnsFixed(), ranges.order());
        } else if (arrangement instanceof RowArrangement.Grouped grouped) {
            return grouped(input.withSortColumnsFixed(), grouped.keys(), grouped.order(), true);
        } else if (arrangement instanceof RowArrangement.Reversed reversed) {
            return plan(reversed.forward()).reversed();
        } else if (arrangement instanceof RowArrangement.Top top) {
            return top(top);
        } else if (arrangement instanceof RowArrangement.TopPerKey perKey) {
            return topPerKey(perKey);
        } else if (arrangement instanceof RowArrangement.Remaining remaining) {
            return remaining(remaining.fragmentIds());
        } else if (arrangement instanceof RowArrangement.First first) {
            return TaskPlanner.free(input.only(LimitPlanner.firstRows(input, first.limit())), List.of());
        } else if (arrangement instanceof RowArrangement.ByFragment) {
            ScanPlan plan = TaskPlanner.byFragment(input);
            return new ScanPlan(
                    plan.tasks(),
                    List.of(MetadataField.FRAGMENT.id(), MetadataField.POSITION.id()),
                    plan.explanation());
        }
        return offersOrder ? withFreeOrderAndGrouping() : TaskPlanner.free(input, List.of());
    }

    private ScanPlan withFreeOrderAndGrouping() {
        List<Integer> wanted = input.structure().sortOrder().fields().stream()
                .takeWhile(isOutput::test)
                .toList();
        ScanPlan ungrouped = TaskPlanner.free(input, wanted);
        List<PartitionField> keys = TaskPlanner.commonPartitionFields(input);
        if (keys.isEmpty() || keys.stream().anyMatch(key -> key.kind().isTime() || !isOutput.test(key.sourceId()))) {
            return ungrouped;
        }
        ScanPlan grouped = grouped(input, keys, wanted, false);
        return isAsGood(grouped, ungrouped) ? grouped : ungrouped;
    }

    /**
     * Whether the grouped plan costs no more than the ungrouped one. It must have enough tasks to keep the cores busy,
     * but not many more than the ungrouped plan. No task may be too large, and it must deliver as much of the order.
     */
    private boolean isAsGood(ScanPlan grouped, ScanPlan ungrouped) {
        int tasks = grouped.tasks().size();
        return tasks >= Math.min(input.sizing().parallelism(), ungrouped.tasks().size())
                && tasks <= Math.max(ALWAYS_ALLOWED_TASKS, 2 * ungrouped.tasks().size())
                && grouped.order().size() >= ungrouped.order().size()
                && grouped.tasks().stream()
                        .allMatch(task -> task.splits()
                                        .mapToLong(split ->
                                                split.fragment().files().valueBytes())
                                        .sum()
                                <= input.sizing().maxTaskBytes());
    }

    private ScanPlan grouped(ScanInput rows, List<PartitionField> keys, List<Integer> order, boolean mayMerge) {
        return TaskPlanner.grouped(rows, keys, keys.size() > 1 && joinsOnKeySubsets ? List.of() : order, mayMerge);
    }

    private ScanPlan remaining(Set<Long> fragmentIds) {
        List<Split> splits = input.splits().stream()
                .filter(split -> fragmentIds.contains(split.fragmentId()))
                .toList();
        return new ScanPlan(
                TaskPlanner.free(input.only(splits), List.of()).tasks(),
                List.of(),
                (input.splits().size() - splits.size()) + " of them answered from manifests");
    }

    private ScanPlan top(RowArrangement.Top top) {
        List<ScanTask> tasks = TopNPlanner.plan(input, top, input.sizing().parallelism());
        return new ScanPlan(
                tasks,
                List.of(),
                describe(top) + ", from at most "
                        + tasks.stream().flatMap(ScanTask::splits).count() + " of "
                        + input.fragments().size() + " fragments");
    }

    private ScanPlan topPerKey(RowArrangement.TopPerKey perKey) {
        String explanation =
                describe(perKey.top()) + " for each (" + perKey.key().sql() + ")";
        if (perKey.tasks() instanceof RowArrangement.Free) {
            return new ScanPlan(TopNPlanner.perKey(input, perKey), List.of(), explanation);
        }
        ScanPlan groups = plan(perKey.tasks());
        return new ScanPlan(
                TopNPlanner.perKey(input, perKey, groups.tasks()),
                groups.order(),
                groups.backwards(),
                groups.keys(),
                explanation + (groups.order().isEmpty() ? "" : ", then ordered by " + input.names(groups.order())));
    }

    private String describe(RowArrangement.Top top) {
        return "top " + top.limit() + " by "
                + input.schema().field(top.fieldId()).name() + (top.descending() ? " descending" : "");
    }
}
