package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.scan.VarveScan;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sort;

/** Asks scans to deliver their rows in the order of an {@code ORDER BY}, a {@code SORT BY} or a top-N query. */
final class SortRequests {
    private SortRequests() {}

    /**
     * For a global sort, asks for tasks that cover successive key ranges, so that a sort within each task is enough.
     * Spark drops that sort too if the scan delivers the order of every key. If the scan delivers only the leading
     * keys, that sort stays, but the shuffle is still saved.
     */
    static Optional<LogicalPlan> sort(Sort sort, ScanChain chain) {
        VarveScan scan = chain.scan();
        RequestedOrder asked = RequestedOrder.of(chain, ScalaCollections.list(sort.order()));
        // A column that is only constant in each fragment has too few values to divide the work by.
        RequestedOrder order = asked.storedPart(
                scan,
                fragment -> fragment.certificate()
                        .filter(certificate ->
                                certificate.fields().contains(asked.columns().get(0)))
                        .isPresent());
        List<Integer> columns = order.columns();
        if (columns.isEmpty()
                || (!sort.global() && order.keys().size() < sort.order().size())) {
            return Optional.empty();
        }
        RowArrangement tasks = sort.global() ? new RowArrangement.Ranges(columns) : new RowArrangement.Merged(columns);
        boolean deliveredAlready = !sort.global()
                && SortOrder.orderingSatisfies(
                        ScalaCollections.of(chain.reportedOrder()), ScalaCollections.of(order.sortOrders(chain)));
        return deliveredAlready
                ? Optional.empty()
                : Optional.of(Plans.localSort(sort, chain.over(scan.arranged(order.directed(tasks)), order)));
    }

    /**
     * Pushes a top-N into the scan, which then applies the filters too. Spark itself pushes a top-N only when no filter
     * remains above the scan.
     */
    static Optional<LogicalPlan> top(Sort sort, ScanChain chain, int limit) {
        SortOrder first = sort.order().head();
        return chain.column(first.child())
                .filter(column -> limit > 0 && chain.scanCanFilter())
                .map(column -> new RowArrangement.Top(
                        column.id(),
                        !first.isAscending(),
                        first.nullOrdering() == NullsFirst$.MODULE$,
                        sort.order().size() == 1,
                        limit))
                .map(top -> sort.withNewChildren(
                        ScalaCollections.of(List.of(chain.over(chain.scan().cutTo(top))))));
    }
}
