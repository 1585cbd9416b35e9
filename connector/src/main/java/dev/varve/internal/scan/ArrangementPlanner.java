package dev.varve.internal.scan;

import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.types.MetadataField;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Plans the tasks that deliver the {@link RowArrangement} that a query asked for.
 *
 * @param isOutput whether the scan returns the column with this id. An order or grouping by any other is of no use.
 * @param offersOrder whether to deliver the order and grouping that cost nothing, although the query did not ask
 * @param joinsOnKeySubsets whether Spark may join on only some of the grouping keys. It then concatenates groups and still
 *     trusts their order, so a scan that is grouped by several keys must promise none.
 */
public record ArrangementPlanner(ScanInput input, IntPredicate isOutput, boolean offersOrder, boolean joinsOnKeySubsets) {
    private static final int FEW_TASKS = 64;

    public ScanPlan plan(RowArrangement arrangement) {
        if (arrangement instanceof RowArrangement.Merged merged) {
            return TaskPlanner.merged(input, merged.order());
        } else if (arrangement instanceof RowArrangement.Ranges ranges) {
            return TaskPlanner.ranges(input, ranges.order());
        } else if (arrangement instanceof RowArrangement.Grouped grouped) {
            return grouped(grouped.keys(), grouped.order(), true);
        } else if (arrangement instanceof RowArrangement.Top top) {
            return top(top);
        } else if (arrangement instanceof RowArrangement.First first) {
            return TaskPlanner.free(input.only(LimitPlanner.firstRows(input, first.limit())), List.of());
        } else if (arrangement instanceof RowArrangement.ByFragment) {
            ScanPlan plan = TaskPlanner.byFragment(input);
            return new ScanPlan(
                    plan.tasks(), List.of(MetadataField.FRAGMENT.id(), MetadataField.POSITION.id()), plan.explanation());
        }
        return offersOrder ? free() : TaskPlanner.free(input, List.of());
    }

    private ScanPlan free() {
        List<Integer> wanted = input.layout().sortOrder().fields().stream().takeWhile(isOutput::test).toList();
        ScanPlan plain = TaskPlanner.free(input, wanted);
        List<PartitionField> keys = TaskPlanner.commonPartitionFields(input);
        if (keys.isEmpty() || keys.stream().anyMatch(key -> key.kind().isTime() || !isOutput.test(key.sourceId()))) {
            return plain;
        }
        ScanPlan grouped = grouped(keys, wanted, false);
        return isAsGood(grouped, plain) ? grouped : plain;
    }

    /** Grouping is free if it leaves enough tasks but not very many, makes none of them too large, and loses no order. */
    private boolean isAsGood(ScanPlan grouped, ScanPlan plain) {
        int tasks = grouped.tasks().size();
        return tasks >= Math.min(input.sizing().parallelism(), plain.tasks().size())
                && tasks <= Math.max(FEW_TASKS, 2 * plain.tasks().size())
                && grouped.order().size() >= plain.order().size()
                && grouped.tasks().stream()
                        .allMatch(task -> task.splits().mapToLong(split -> split.fragment().files().valueBytes()).sum()
                                <= input.sizing().maxTaskBytes());
    }

    private ScanPlan grouped(List<PartitionField> keys, List<Integer> order, boolean mayMerge) {
        return TaskPlanner.grouped(input, keys, keys.size() > 1 && joinsOnKeySubsets ? List.of() : order, mayMerge);
    }

    private ScanPlan top(RowArrangement.Top top) {
        List<ScanTask> tasks = TopNPlanner.plan(input, top, input.sizing().parallelism());
        return new ScanPlan(
                tasks,
                List.of(),
                "top " + top.limit() + " by " + input.schema().field(top.fieldId()).name() + (top.descending() ? " descending" : "")
                        + ", from at most " + tasks.stream().flatMap(ScanTask::splits).count() + " of "
                        + input.fragments().size() + " fragments");
    }
}
