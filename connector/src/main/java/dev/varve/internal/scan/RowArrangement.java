package dev.varve.internal.scan;

import dev.varve.internal.metadata.PartitionField;
import java.io.Serializable;
import java.util.List;

/** How a scan lays its rows out over tasks. Orders are lists of top-level field ids. */
public sealed interface RowArrangement extends Serializable {
    /** Whatever order and grouping cost nothing. */
    record Free() implements RowArrangement {}

    /** Each task ascends. */
    record Merged(List<Integer> order) implements RowArrangement {}

    /** Each task ascends, and so does the sequence of tasks. */
    record Ranges(List<Integer> order) implements RowArrangement {}

    /** One task for each value of some partition fields; each ascends. */
    record Grouped(List<PartitionField> keys, List<Integer> order) implements RowArrangement {}

    /** Whole fragments by ascending id, for statements that write beside them. */
    record ByFragment() implements RowArrangement {}

    /** Any {@code limit} rows will do. */
    record First(int limit) implements RowArrangement {}

    /**
     * Only the first {@code limit} rows by one column matter. Spark still sorts and cuts what the scan returns.
     *
     * @param onlyKey whether no further key breaks ties, so that any of the tied rows will do
     */
    record Top(int fieldId, boolean descending, boolean nullsFirst, boolean onlyKey, int limit)
            implements RowArrangement {}
}
