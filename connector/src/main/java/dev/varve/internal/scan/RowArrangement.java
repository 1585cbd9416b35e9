package dev.varve.internal.scan;

import dev.varve.internal.metadata.PartitionField;
import java.io.Serializable;
import java.util.List;

/**
 * How a scan divides and orders its rows among tasks. An order is a list of top-level field ids, each ascending with
 * nulls first.
 */
public sealed interface RowArrangement extends Serializable {
    /** The query needs no arrangement. The scan may still deliver an order or a grouping that costs nothing. */
    record Free() implements RowArrangement {}

    /** The rows of each task are sorted. */
    record Merged(List<Integer> order) implements RowArrangement {}

    /** The rows of each task are sorted, and no task has a row that sorts before a row of an earlier task. */
    record Ranges(List<Integer> order) implements RowArrangement {}

    /** There is one task for each value of some partition fields, and the rows of each task are sorted. */
    record Grouped(List<PartitionField> keys, List<Integer> order) implements RowArrangement {}

    /** Each task reads whole fragments, by ascending id. Statements that write overlays or deletion files need this. */
    record ByFragment() implements RowArrangement {}

    /** The query needs only {@code limit} rows, and it does not matter which. */
    record First(int limit) implements RowArrangement {}

    /**
     * The query needs only the first {@code limit} rows in the order of one column. The scan may return more, because
     * Spark still sorts the rows and applies the limit.
     *
     * @param onlyKey whether this is the query's only sort key, so that it does not matter which of some tied rows are
     *     returned
     */
    record Top(int fieldId, boolean descending, boolean nullsFirst, boolean onlyKey, int limit)
            implements RowArrangement {}
}
