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

/** Serves {@code ORDER BY}, {@code SORT BY} and top-N from a scan. */
final class SortRequests {
    private SortRequests() {}

    /**
     * Tasks over ascending key ranges turn a global sort into a local one, which Spark drops when the scan delivers every
     * key. With only the leading keys delivered, the local sort stays and the shuffle still goes.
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
                    : Optional.of(sort.withNewChildren(ScalaCollections.of(
                            List.of(chain.over(scan.arranged(new RowArrangement.Merged(order)))))));
        }
        return Optional.of(
                Plans.localSort(sort, chain.over(scan.arranged(new RowArrangement.Ranges(order)))));
    }

    /** Spark pushes a top-N only where no filter is left above the scan; here the scan takes the filter over. */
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
                .map(top -> sort.withNewChildren(ScalaCollections.of(List.of(chain.over(chain.scan().cutTo(top))))));
    }

    /** The longest prefix of {@code wanted} that fragments holding most of the rows certify. The rest are sorted apart. */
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
