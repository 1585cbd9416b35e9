package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.scan.ScanInput;
import dev.varve.internal.scan.TaskPlanner;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownNullable;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;

/**
 * The leading keys of an order that a query needs, as far as a scan could deliver them. A scan sorts by columns, and
 * either ascending with nulls first or in the exact reverse.
 *
 * @param keys the query's keys that are served
 * @param columns the columns by which the scan must sort. They leave out a key that repeats a column, and a key whose
 *     column the query's filter fixes to one value.
 */
record RequestedOrder(List<Key> keys, List<Integer> columns, boolean descending) {
    static final RequestedOrder NONE = new RequestedOrder(List.of(), List.of(), false);

    /** @param columnsNeeded how many of the order's columns it takes to serve this key and those before it */
    record Key(SortOrder asked, int fieldId, int columnsNeeded) {}

    static RequestedOrder of(ScanChain chain, List<SortOrder> asked) {
        ScanInput input = chain.scan().input().withSortColumnsFixed();
        RequestedOrder varying = of(chain, asked, input.fixedColumns().keySet());
        return varying.columns.isEmpty() ? of(chain, asked, Set.of()) : varying;
    }

    /**
     * Stands for a key in reverse: an ascending order of the result is a descending order of the key. Spark asks for the
     * rows of a window by ascending keys, although it needs only equal keys to be adjacent. This lets a scan that reads
     * backwards serve it. The wrapper does not change the value, so the window is also right if Spark sorts after all. No
     * other operator asks for an order of the wrapper, so none can be misled.
     */
    static Expression reversed(Expression key) {
        return new KnownNullable(key);
    }

    private static RequestedOrder of(ScanChain chain, List<SortOrder> asked, Set<Integer> fixed) {
        List<Key> keys = new ArrayList<>();
        List<Integer> columns = new ArrayList<>();
        boolean descending = false;
        for (SortOrder key : asked) {
            boolean isReversed = key.child() instanceof KnownNullable;
            Field column = chain.column(isReversed ? key.child().children().head() : key.child())
                    .orElse(null);
            if (column == null) {
                break;
            }
            if (!fixed.contains(column.id()) && !columns.contains(column.id())) {
                boolean keyDescends = key.isAscending() == isReversed;
                boolean nullsAsStored = key.isAscending() == (key.nullOrdering() == NullsFirst$.MODULE$);
                if ((!columns.isEmpty() && keyDescends != descending)
                        || (!nullsAsStored && chain.scan().input().mayBeNull(column.id()))) {
                    break;
                }
                descending = keyDescends;
                columns.add(column.id());
            }
            keys.add(new Key(key, column.id(), columns.size()));
        }
        return new RequestedOrder(List.copyOf(keys), List.copyOf(columns), descending);
    }

    /** The part of this order by which most of the scan's rows are stored, counting only some fragments as sorted. */
    RequestedOrder storedPart(VarveScan scan, Predicate<LiveFragment> counted) {
        List<Integer> sorted = TaskPlanner.sortedPrefix(scan.input().withSortColumnsFixed(), columns, counted);
        return new RequestedOrder(
                keys.stream().filter(key -> key.columnsNeeded <= sorted.size()).toList(), sorted, descending);
    }

    /** An arrangement that delivers this order, given one that delivers its columns ascending. */
    RowArrangement directed(RowArrangement ascending) {
        return descending ? new RowArrangement.Reversed(ascending) : ascending;
    }

    /** The served keys as the query wrote them, but in terms of the scan's columns. */
    List<SortOrder> sortOrders(ScanChain chain) {
        return keys.stream()
                .map(key -> (SortOrder) Plans.replace(
                        key.asked,
                        node -> node instanceof Attribute
                                ? Optional.of(chain.attribute(key.fieldId))
                                : Optional.empty()))
                .toList();
    }
}
