package dev.varve.internal.scan;

import dev.varve.internal.metadata.PartitionField;
import java.util.List;

/**
 * The tasks of a scan, and what holds for all of them.
 *
 * @param order what every task delivers; empty if nothing is promised
 * @param keys the partition fields by which rows are grouped: each task has one value of them, and no two tasks the same
 * @param explanation for {@code EXPLAIN}: which order is delivered and how, or why none is
 */
public record ScanPlan(List<ScanTask> tasks, List<Integer> order, List<PartitionField> keys, String explanation) {
    public ScanPlan {
        tasks = List.copyOf(tasks);
        order = List.copyOf(order);
    }

    ScanPlan(List<ScanTask> tasks, List<Integer> order, String explanation) {
        this(tasks, order, List.of(), explanation);
    }

    ScanPlan groupedBy(List<PartitionField> fields) {
        return new ScanPlan(tasks, order, fields, explanation);
    }
}
