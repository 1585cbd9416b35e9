package dev.varve.internal.scan;

import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.types.Field;
import java.io.Serializable;
import java.util.List;
import java.util.Set;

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

    /**
     * The same tasks as in {@code forward}, but each returns its rows in the reverse order: descending, with nulls last.
     * Tasks that cover ranges also come in the reverse order.
     */
    record Reversed(RowArrangement forward) implements RowArrangement {}

    /** Only these fragments are read, because metadata has answered the query for the others. */
    record Remaining(Set<Long> fragmentIds) implements RowArrangement {}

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

    /**
     * The query needs only the first rows for each key. The scan may return more, because Spark still ranks the rows.
     *
     * @param top which rows of a key are needed. The values of its column must be integers, as those of times are.
     * @param countsValues whether the limit counts the distinct values of that column, and not the rows
     * @param tasks how the rows that are left are divided and ordered: {@link Free}, or {@link Grouped} in either direction
     */
    record TopPerKey(Top top, boolean countsValues, Key key, RowArrangement tasks) implements RowArrangement {}

    /**
     * The expressions by which a query groups its rows.
     *
     * @param columns the columns of the scan that they read
     * @param projection a {@code RowProjection} of those columns, which this package cannot name
     * @param isColumn whether the key is a single column of an ordered type
     */
    record Key(List<Field> columns, Serializable projection, boolean isColumn, String sql) implements Serializable {}
}
