package dev.varve.internal.scan;

import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.List;

/**
 * The work of one Spark task.
 *
 * @param order the columns that the task's rows ascend by; empty if it promises no order
 * @param runs each is read split after split. Under an order each run ascends, and several are merged.
 * @param unsorted under an order, splits that are sorted together and then merged in as one more run; else empty
 * @param groupKey the partition values that all its rows share, if the scan is grouped by some; else empty
 */
public record ScanTask(List<Integer> order, List<List<Split>> runs, List<Split> unsorted, List<Value> groupKey)
        implements Serializable {}
