package dev.varve.internal.scan;

import dev.varve.internal.metadata.PartitionField;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The tasks of a scan, with the order and grouping that they deliver.
 *
 * @param order the columns by which every task's rows are sorted; empty if no order is promised
 * @param backwards whether the rows descend by those columns, with nulls last
 * @param keys the partition fields by which rows are grouped. All rows of a task have the same values for them, and no
 *     other task has those values.
 * @param explanation the text for {@code EXPLAIN}, which says how the order is delivered or why there is none
 */
public record ScanPlan(
        List<ScanTask> tasks, List<Integer> order, boolean backwards, List<PartitionField> keys, String explanation) {
    public ScanPlan {
        tasks = List.copyOf(tasks);
        order = List.copyOf(order);
    }

    ScanPlan(List<ScanTask> tasks, List<Integer> order, String explanation) {
        this(tasks, order, false, List.of(), explanation);
    }

    ScanPlan groupedBy(List<PartitionField> fields) {
        return new ScanPlan(tasks, order, backwards, fields, explanation);
    }

    /** The same rows in the reverse order. Groups keep their order, which Spark expects to ascend. */
    ScanPlan reversed() {
        List<ScanTask> reversed =
                new ArrayList<>(tasks.stream().map(ScanTask::reversed).toList());
        if (keys.isEmpty()) {
            Collections.reverse(reversed);
        }
        return new ScanPlan(reversed, order, true, keys, "read backwards, " + explanation);
    }
}
