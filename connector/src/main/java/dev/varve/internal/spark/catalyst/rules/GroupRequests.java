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

/** Asks scans to group their rows by partition, so that window functions, aggregates and joins need no shuffle. */
final class GroupRequests {
    private GroupRequests() {}

    static Optional<LogicalPlan> window(org.apache.spark.sql.catalyst.plans.logical.Window window) {
        List<Expression> keys = ScalaCollections.list(window.partitionSpec());
        List<SortOrder> order = Stream.concat(
                        keys.stream().map(ScanChain::ascending), ScalaCollections.list(window.orderSpec()).stream())
                .toList();
        return ScanChain.at(window.child())
                .flatMap(chain -> group(chain, partitionFieldsOf(chain, keys), order))
                .map(child -> window.withNewChildren(ScalaCollections.of(List.of(child))));
    }

    static Optional<LogicalPlan> aggregate(Aggregate aggregate) {
        return ScanChain.at(aggregate.child())
                .flatMap(chain -> group(
                        chain,
                        partitionFieldsOf(chain, ScalaCollections.list(aggregate.groupingExpressions())),
                        List.of()))
                .map(child -> aggregate.withNewChildren(ScalaCollections.of(List.of(child))));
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
                leftKeys.stream().map(ScanChain::ascending).toList());
        Optional<LogicalPlan> second = group(
                right.get(),
                rightFields,
                rightKeys.stream().map(ScanChain::ascending).toList());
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

    private static Optional<LogicalPlan> group(ScanChain chain, List<PartitionField> fields, List<SortOrder> needed) {
        if (fields.isEmpty()) {
            return Optional.empty();
        }
        VarveScan scan = chain.scan();
        List<Integer> wanted = chain.ascendingPrefix(needed);
        // Spark still sorts if the scan delivers only a part of the order, so merging for that part would be wasted.
        boolean deliversOrder = wanted.size() == needed.size() && isCertified(scan, fields, wanted);
        VarveScan grouped = scan.arranged(new RowArrangement.Grouped(fields, deliversOrder ? wanted : List.of()));
        // A few large groups would leave most of the cluster idle. A shuffle costs less than that.
        boolean parallel = 2 * grouped.plan().tasks().size()
                >= Math.min(
                        scan.input().sizing().parallelism(), scan.plan().tasks().size());
        return parallel ? Optional.of(chain.over(grouped)) : Optional.empty();
    }

    /** An identity partition column is constant within each group, so a sort certificate need not include it. */
    private static boolean isCertified(VarveScan scan, List<PartitionField> fields, List<Integer> wanted) {
        List<Integer> varying = wanted.stream()
                .filter(id -> fields.stream()
                        .noneMatch(field -> field.kind() == PartitionField.Kind.IDENTITY && field.sourceId() == id))
                .toList();
        return SortRequests.certifiedPrefix(scan, wanted).equals(wanted)
                || SortRequests.certifiedPrefix(scan, varying).equals(varying);
    }
}
