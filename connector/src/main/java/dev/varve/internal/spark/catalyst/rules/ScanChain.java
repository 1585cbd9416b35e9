package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.scan.ScanPlan;
import dev.varve.internal.spark.catalyst.Nodes;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.internal.spark.session.OptimizationSwitches;
import dev.varve.internal.spark.session.PartitionFunction;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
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
    /** Replacing aliases with their definitions can multiply the size of a condition at each projection. */
    private static final int MAX_PROJECTIONS = 4;

    /**
     * Returns the chain that starts at this node. Empty if there is none, or if its scan already has an arrangement.
     */
    static Optional<ScanChain> at(LogicalPlan plan) {
        return inAnyArrangement(plan).filter(chain -> chain.scan.spec().arrangement() instanceof RowArrangement.Free);
    }

    /**
     * Adds to the advisory filter of each Varve scan in a plan what {@code advice} derives from the scan's longest chain. A scan
     * that counts rows for a limit is left alone.
     */
    static LogicalPlan adviseScans(LogicalPlan plan, Function<ScanChain, Filter> advice) {
        return readsVarve(plan) && OptimizationSwitches.PUSHDOWN.isOn(SparkSession.active())
                ? advised(plan, advice)
                : plan;
    }

    static boolean readsVarve(LogicalPlan plan) {
        return Plans.nodes(plan)
                .anyMatch(node ->
                        node instanceof DataSourceV2ScanRelation relation && relation.scan() instanceof VarveScan);
    }

    private static LogicalPlan advised(LogicalPlan plan, Function<ScanChain, Filter> advice) {
        return inAnyArrangement(plan)
                .map(chain -> chain.countsRows()
                        ? plan
                        : chain.advising(advice.apply(chain)).orElse(plan))
                .orElseGet(() -> Plans.mapChildren(plan, child -> advised(child, advice)));
    }

    private static Optional<ScanChain> inAnyArrangement(LogicalPlan plan) {
        List<LogicalPlan> steps = new ArrayList<>();
        LogicalPlan node = plan;
        for (; keepsRows(node); node = node.children().head()) {
            steps.add(node);
        }
        return node instanceof DataSourceV2ScanRelation relation && relation.scan() instanceof VarveScan scan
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
        return (current instanceof Attribute attribute ? scanned(attribute) : Optional.<Field>empty())
                .filter(column -> column.type().isOrdered()
                        && MetadataField.withId(column.id()).isEmpty());
    }

    /** The column that the scan returns under an attribute. Empty if the attribute is not the scan's, or is a part of a variant. */
    Optional<Field> scanned(Attribute attribute) {
        return scannedField(attribute).filter(field -> field.part() == null);
    }

    /** As {@link #scanned}, but also for the parts of variants. */
    Optional<Field> scannedField(Attribute attribute) {
        int ordinal = ScalaCollections.list(relation.output()).stream()
                .map(Attribute::exprId)
                .toList()
                .indexOf(attribute.exprId());
        return ordinal < 0
                ? Optional.empty()
                : Optional.of(scan.spec().columns().get(ordinal));
    }

    /**
     * Writes an expression above the chain in terms of the scan's columns. Empty if there are more than {@link
     * #MAX_PROJECTIONS} projections.
     */
    Optional<Expression> inlined(Expression expression) {
        return projectionsFrom(0) > MAX_PROJECTIONS
                ? Optional.empty()
                : Optional.of(steps.isEmpty() ? expression : Plans.inlined(expression, steps.get(0)));
    }

    /**
     * The conjuncts of the chain's filters in the order in which Spark tests them, written in terms of the scan's columns.
     * Those above more than {@link #MAX_PROJECTIONS} projections are left out.
     */
    List<Expression> conditions() {
        List<Expression> conditions = new ArrayList<>();
        for (int i = steps.size() - 1; i >= 0 && projectionsFrom(i) <= MAX_PROJECTIONS; i--) {
            if (steps.get(i) instanceof org.apache.spark.sql.catalyst.plans.logical.Filter filter) {
                conditions.addAll(Plans.conjuncts(Plans.inlined(filter.condition(), filter)));
            }
        }
        return conditions;
    }

    /** Whether the scan's reader can apply the chain's filters itself, because it has every one of their conditions. */
    boolean scanCanFilter() {
        return scanCanFilterExcept(condition -> false);
    }

    /** The same, but the reader need not have the conditions that are {@code excused}. */
    boolean scanCanFilterExcept(Predicate<Expression> excused) {

        boolean hasOpaque = scan.spec()
                .filter()
                .conjuncts()
                .containsAll(FilterInScan.advice(this).conjuncts());
        return listsAllConditions()
                && conditions().stream()
                        .allMatch(condition -> isKnownToScan(condition)
                                || (hasOpaque && TaskExpressions.isEvaluable(condition))
                                || excused.test(condition));
    }

    /** Whether {@link #conditions} leaves none out. */
    boolean listsAllConditions() {
        return IntStream.range(0, steps.size())
                .allMatch(i -> steps.get(i) instanceof Project || projectionsFrom(i) <= MAX_PROJECTIONS);
    }

    private long projectionsFrom(int step) {
        return steps.stream().skip(step).filter(Project.class::isInstance).count();
    }

    /** The order that Spark knows the scan to deliver. */
    List<SortOrder> reportedOrder() {
        return relation.ordering().isDefined()
                ? ScalaCollections.list(relation.ordering().get())
                : List.of();
    }

    /** Whether the scan has translated this condition exactly. */
    boolean isKnownToScan(Expression condition) {
        return Plans.pushable(condition).filter(scan::filtersImply).isPresent();
    }

    /** Rebuilds the chain over another scan of the same columns, which promises no order. */
    LogicalPlan over(VarveScan other) {
        return over(other, RequestedOrder.NONE);
    }

    /** Rebuilds the chain over another scan of the same columns, which was asked for an order. */
    LogicalPlan over(VarveScan other, RequestedOrder asked) {
        ScanPlan planned = other.plan();
        List<SortOrder> order = planned.order().equals(asked.columns()) ? asked.sortOrders(this) : List.of();
        List<Expression> keys = planned.keys().stream().map(this::key).toList();
        return over(Plans.withScan(relation, other, keys, order));
    }

    private boolean countsRows() {
        return scan.spec().arrangement() instanceof RowArrangement.First
                || scan.spec().arrangement() instanceof RowArrangement.Top
                || scan.spec().arrangement() instanceof RowArrangement.TopPerKey;
    }

    /** Empty if the scan has the filter already. Advice changes neither the order nor the grouping of a scan. */
    private Optional<LogicalPlan> advising(Filter more) {
        return scan.spec().filter().conjuncts().containsAll(more.conjuncts())
                ? Optional.empty()
                : Optional.of(over(Plans.copy(relation, Map.of(1, scan.advising(more)))));
    }

    private LogicalPlan over(LogicalPlan source) {
        LogicalPlan plan = source;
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

    Attribute attribute(int fieldId) {
        return relation.output()
                .apply(scan.spec().columns().stream().map(Field::id).toList().indexOf(fieldId));
    }

    static SortOrder ascending(Expression key) {
        return new SortOrder(key, Ascending$.MODULE$, NullsFirst$.MODULE$, ScalaCollections.of(List.<Expression>of()));
    }
}
