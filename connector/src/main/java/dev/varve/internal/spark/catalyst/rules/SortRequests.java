package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.metadata.LiveFragment;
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
     * For a global sort, asks for tasks that cover ascending key ranges, so that a sort within each task is enough.
     * Spark drops that sort too if the scan delivers the order of every key. If the scan delivers only the leading
     * keys, that sort stays, but the shuffle is still saved.
     */
    static Optional<LogicalPlan> sort(Sort sort, ScanChain chain) {
        List<Integer> asked = chain.ascendingPrefix(ScalaCollections.list(sort.order()));
        List<Integer> order = certifiedPrefix(chain.scan(), asked);
        if (order.isEmpty() || (!sort.global() && order.size() < sort.order().size())) {

            return Optional.empty();
        }
        VarveScan scan = chain.scan();
        if (!sort.global()) {
            boolean delivered = scan.plan().order().size() >= order.size()
                    && scan.plan().order().subList(0, order.size()).equals(order);
            return delivered
                    ? Optional.empty()
                    : Optional.of(sort.withNewChildren(
                            ScalaCollections.of(List.of(chain.over(scan.arranged(new RowArrangement.Merged(order)))))));
        }
        return Optional.of(Plans.localSort(sort, chain.over(scan.arranged(new RowArrangement.Ranges(order)))));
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

    /**
     * Returns the longest prefix of {@code wanted} for which at least half of the rows are in fragments with a matching
     * sort certificate. The reader sorts the other fragments itself.
     */
    static List<Integer> certifiedPrefix(VarveScan scan, List<Integer> wanted) {
        List<LiveFragment> fragments = scan.listing().fragments();
        long rows = fragments.stream()
                .mapToLong(fragment -> fragment.fragment().liveRows())
                .sum();
        for (int length = wanted.size(); length > 0; length--) {
            List<Integer> order = wanted.subList(0, length);
            long certified = fragments.stream()
                    .filter(fragment -> fragment.certificate()
                            .filter(certificate -> certificate.certifies(order))
                            .isPresent())
                    .mapToLong(fragment -> fragment.fragment().liveRows())
                    .sum();
            if (2 * certified >= rows) {
                return List.copyOf(order);
            }
        }
        return List.of();
    }
}
