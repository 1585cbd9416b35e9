package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.scan.TaskPlanner;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;

/** Asks scans to group their rows by partition, so that window functions, aggregates and joins need no shuffle. */
final class GroupRequests {
    private GroupRequests() {}

    /** Tasks that each hold one group, with the order of their rows. */
    record Groups(RowArrangement arrangement, RequestedOrder order) {
        LogicalPlan under(ScanChain chain) {
            return chain.over(chain.scan().arranged(arrangement), order);
        }
    }

    static Optional<LogicalPlan> window(Window window) {
        return ScanChain.at(inputOf(window))
                .flatMap(chain -> ofWindow(window, chain, false).map(groups -> {
                    List<Expression> keys = keysFor(window, groups.order.descending());
                    LogicalPlan rows = groups.under(chain);
                    return with(
                            window,
                            keys,
                            window.child() instanceof WindowGroupLimit limit
                                    ? Plans.copy(limit, Map.of(0, ScalaCollections.of(keys), 4, rows))
                                    : rows);
                }));
    }

    /** The rows of a window, before the step in which Spark drops those that rank too low. */
    static LogicalPlan inputOf(Window window) {
        return window.child() instanceof WindowGroupLimit limit ? limit.child() : window.child();
    }

    /**
     * The groups that spare a window its shuffle.
     *
     * @param readerMaySort whether the scan should deliver the window's order even if the rows are not stored in it
     */
    static Optional<Groups> ofWindow(Window window, ScanChain chain, boolean readerMaySort) {
        List<PartitionField> fields = partitionFieldsOf(chain, ScalaCollections.list(window.partitionSpec()));
        if (fields.isEmpty()) {
            return Optional.empty();
        }
        List<SortOrder> rowOrder = ScalaCollections.list(window.orderSpec());
        boolean descending = !rowOrder.isEmpty() && !rowOrder.get(0).isAscending();
        List<SortOrder> needed = Stream.concat(
                        keysFor(window, descending).stream().map(ScanChain::ascending), rowOrder.stream())
                .toList();
        return group(chain, fields, needed, readerMaySort);
    }

    /** The keys that a window must have over a scan that is read in one direction or the other. */
    static List<Expression> keysFor(Window window, boolean descending) {
        List<Expression> keys = ScalaCollections.list(window.partitionSpec());
        return descending
                ? Stream.concat(keys.stream().map(RequestedOrder::reversed), keys.stream())
                        .toList()
                : keys;
    }

    static LogicalPlan with(Window window, List<Expression> keys, LogicalPlan rows) {
        return Plans.copy(window, Map.of(1, ScalaCollections.of(keys), 3, rows));
    }

    static Optional<LogicalPlan> aggregate(Aggregate aggregate) {
        return ScanChain.at(aggregate.child())
                .flatMap(chain -> ofAggregate(aggregate, chain).map(groups -> groups.under(chain)))
                .map(child -> aggregate.withNewChildren(ScalaCollections.of(List.of(child))));
    }

    /** The groups that spare an aggregate its shuffle. */
    static Optional<Groups> ofAggregate(Aggregate aggregate, ScanChain chain) {
        return group(
                chain,
                partitionFieldsOf(chain, ScalaCollections.list(aggregate.groupingExpressions())),
                List.of(),
                false);
    }

    /** Groups both sides by the partition fields that apply the same transform to a pair of join keys. */
    static Optional<LogicalPlan> join(Join join) {
        Optional<ScanChain> left = ScanChain.at(join.left());
        Optional<ScanChain> right = ScanChain.at(join.right());
        if (left.isEmpty()
                || right.isEmpty()
                || join.condition().isEmpty()
                || Joins.isBroadcast(join.left(), join.hint().leftHint())
                || Joins.isBroadcast(join.right(), join.hint().rightHint())) {
            return Optional.empty();
        }
        List<Expression> leftKeys = new ArrayList<>();
        List<Expression> rightKeys = new ArrayList<>();
        for (Expression part : Plans.conjuncts(join.condition().get())) {
            if (part instanceof EqualTo equal) {
                boolean flipped =
                        equal.left().references().subsetOf(join.right().outputSet());
                Expression a = flipped ? equal.right() : equal.left();
                Expression b = flipped ? equal.left() : equal.right();
                if (!a.references().isEmpty()
                        && !b.references().isEmpty()
                        && a.references().subsetOf(join.left().outputSet())
                        && b.references().subsetOf(join.right().outputSet())) {
                    leftKeys.add(a);
                    rightKeys.add(b);
                }
            }
        }
        List<PartitionField> leftFields = new ArrayList<>();
        List<PartitionField> rightFields = new ArrayList<>();
        for (int i = 0; i < leftKeys.size(); i++) {
            for (PartitionField a : partitionFieldsOf(left.get(), List.of(leftKeys.get(i)))) {
                for (PartitionField b : partitionFieldsOf(right.get(), List.of(rightKeys.get(i)))) {
                    if (a.kind() == b.kind()
                            && a.buckets() == b.buckets()
                            && !leftFields.contains(a)
                            && !rightFields.contains(b)) {
                        leftFields.add(a);
                        rightFields.add(b);
                    }
                }
            }
        }
        Optional<LogicalPlan> first = group(
                        left.get(),
                        leftFields,
                        leftKeys.stream().map(ScanChain::ascending).toList(),
                        false)
                .map(groups -> groups.under(left.get()));
        Optional<LogicalPlan> second = group(
                        right.get(),
                        rightFields,
                        rightKeys.stream().map(ScanChain::ascending).toList(),
                        false)
                .map(groups -> groups.under(right.get()));
        return first.flatMap(a -> second.map(b -> join.withNewChildren(ScalaCollections.of(List.of(a, b)))));
    }

    /**
     * The partition fields that are computed from these keys. Rows with equal keys have equal values in these fields.
     */
    private static List<PartitionField> partitionFieldsOf(ScanChain chain, List<Expression> keys) {
        Set<Integer> columns = keys.stream()
                .flatMap(key -> chain.column(key).stream())
                .map(Field::id)
                .collect(Collectors.toSet());
        return columns.isEmpty()
                ? List.of()
                : TaskPlanner.commonPartitionFields(chain.scan().input()).stream()
                        .filter(field -> columns.contains(field.sourceId()))
                        .toList();
    }

    private static Optional<Groups> group(
            ScanChain chain, List<PartitionField> fields, List<SortOrder> needed, boolean readerMaySort) {
        if (fields.isEmpty()) {
            return Optional.empty();
        }
        VarveScan scan = chain.scan();
        RequestedOrder asked = RequestedOrder.of(chain, needed);
        RequestedOrder possible = readerMaySort ? asked : asked.storedPart(scan, fragment -> true);
        // Spark still sorts if the scan delivers only a part of the order, so merging for that part would be wasted.
        RequestedOrder order = possible.keys().size() == needed.size() ? possible : RequestedOrder.NONE;
        // A few large groups would leave most of the cluster idle. A shuffle costs less than that.
        boolean parallel = 2 * TaskPlanner.countGroups(scan.input(), fields)
                >= Math.min(
                        scan.input().sizing().parallelism(), scan.plan().tasks().size());
        return parallel
                ? Optional.of(new Groups(order.directed(new RowArrangement.Grouped(fields, order.columns())), order))
                : Optional.empty();
    }
}
