package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.scan.ScanPlan;
import dev.varve.internal.spark.catalyst.Nodes;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.internal.spark.session.PartitionFunction;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * A Varve scan and the projections and filters directly above it. These steps keep each row in its task, and keep the
 * order of the rows.
 *
 * @param steps the projections and filters, from the top down
 */
record ScanChain(List<LogicalPlan> steps, DataSourceV2ScanRelation relation, VarveScan scan) {

    /**
     * Returns the chain that starts at this node. Empty if there is none, or if its scan already has an arrangement.
     */
    static Optional<ScanChain> at(LogicalPlan plan) {
        List<LogicalPlan> steps = new ArrayList<>();
        LogicalPlan node = plan;
        for (; keepsRows(node); node = node.children().head()) {
            steps.add(node);
        }
        return node instanceof DataSourceV2ScanRelation relation
                        && relation.scan() instanceof VarveScan scan
                        && scan.spec().arrangement() instanceof RowArrangement.Free
                ? Optional.of(new ScanChain(steps, relation, scan))
                : Optional.empty();
    }

    /** A nondeterministic step ends the chain, because its values may depend on the task that computes them. */
    private static boolean keepsRows(LogicalPlan node) {
        return (node instanceof Project || node instanceof org.apache.spark.sql.catalyst.plans.logical.Filter)
                && ScalaCollections.list(node.expressions()).stream().allMatch(Expression::deterministic);
    }

    /**
     * Returns the table column that an expression above the chain refers to, following aliases. Empty for any other
     * expression, for a metadata column, and for a column whose type has no order.
     */
    Optional<Field> column(Expression expression) {
        Expression current = expression;
        for (LogicalPlan step : steps) {
            if (step instanceof Project project && current instanceof Attribute attribute) {
                for (NamedExpression named : ScalaCollections.list(project.projectList())) {
                    current = named instanceof Alias alias && alias.exprId().equals(attribute.exprId())
                            ? alias.child()
                            : current;
                }
            }
        }
        int ordinal = current instanceof Attribute attribute
                ? ScalaCollections.list(relation.output()).stream()
                        .map(Attribute::exprId)
                        .toList()
                        .indexOf(attribute.exprId())
                : -1;
        return Optional.of(ordinal)
                .filter(found -> found >= 0)
                .map(scan.spec().columns()::get)
                .filter(column -> column.type().isOrdered()
                        && MetadataField.withId(column.id()).isEmpty());
    }

    /** The ids of the leading keys that are columns in ascending order with nulls first. */
    List<Integer> ascendingPrefix(List<SortOrder> keys) {
        return keys.stream()
                .map(key -> key.isAscending() && key.nullOrdering() == NullsFirst$.MODULE$
                        ? column(key.child())
                        : Optional.<Field>empty())
                .takeWhile(Optional::isPresent)
                .flatMap(Optional::stream)
                .map(Field::id)
                .toList();
    }

    /**
     * Whether the scan's reader can apply the chain's filters itself. That requires the filters to be directly above
     * the scan, and the scan to know every condition exactly.
     */
    boolean scanCanFilter() {
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i) instanceof org.apache.spark.sql.catalyst.plans.logical.Filter filter
                    && (i < steps.size() - 1
                            || !Plans.conjuncts(filter.condition()).stream().allMatch(this::isKnownToScan))) {
                return false;
            }
        }
        return true;
    }

    private boolean isKnownToScan(Expression condition) {
        return Plans.pushable(condition).filter(scan::filtersImply).isPresent();
    }

    /**
     * Rebuilds the chain over another scan of the same columns, with the order and grouping that the new scan reports.
     */
    LogicalPlan over(VarveScan other) {
        ScanPlan planned = other.plan();
        List<SortOrder> order =
                planned.order().stream().map(id -> ascending(attribute(id))).toList();
        List<Expression> keys = planned.keys().stream().map(this::key).toList();
        LogicalPlan plan = Plans.withScan(relation, other, keys, order);
        for (int i = steps.size() - 1; i >= 0; i--) {
            plan = steps.get(i).withNewChildren(ScalaCollections.of(List.of(plan)));
        }
        return plan;
    }

    private Expression key(PartitionField field) {
        Attribute source = attribute(field.sourceId());
        if (field.kind() == PartitionField.Kind.IDENTITY) {
            return source;
        }
        return Nodes.transform(
                new PartitionFunction(
                        field.kind(),
                        scan.spec().table().schema().field(field.sourceId()).type()),
                source,
                field.kind() == PartitionField.Kind.BUCKET ? field.buckets() : null);
    }

    private Attribute attribute(int fieldId) {
        return relation.output()
                .apply(scan.spec().columns().stream().map(Field::id).toList().indexOf(fieldId));
    }

    static SortOrder ascending(Expression key) {
        return new SortOrder(key, Ascending$.MODULE$, NullsFirst$.MODULE$, ScalaCollections.of(List.<Expression>of()));
    }
}
