package dev.varve.internal.scan;

import java.util.List;

/**
 * The tasks of a scan.
 *
 * @param order what every task delivers; empty if nothing is promised
 * @param explanation for {@code EXPLAIN}: which order is delivered and how, or why none is
 */
public record ScanPlan(List<ScanTask> tasks, List<Integer> order, String explanation) {
    public ScanPlan {
        tasks = List.copyOf(tasks);
        order = List.copyOf(order);
    }
}
