package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.internal.spark.session.OptimizationSwitches;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSubquery;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.optimizer.BooleanSimplification$;
import org.apache.spark.sql.catalyst.optimizer.ConstantFolding$;
import org.apache.spark.sql.catalyst.optimizer.LikeSimplification$;
import org.apache.spark.sql.catalyst.optimizer.NullPropagation$;
import org.apache.spark.sql.catalyst.optimizer.OptimizeIn$;
import org.apache.spark.sql.catalyst.optimizer.ReplaceNullWithFalseInPredicate$;
import org.apache.spark.sql.catalyst.optimizer.UnwrapCastInBinaryComparison$;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;

/**
 * Runs the subqueries in the filters of Varve tables ahead of their query, and puts the results in their place. A scan can
 * then use the results in every way in which it uses constants.
 *
 * <p>Spark's runtime filters cannot do this. They carry only lists of values, and they come after the tasks are planned.
 * They would also run a subquery a second time, which could give another result.
 */
final class InlineSubqueries extends Rule<LogicalPlan> {
    /** Marks a table whose subqueries did not run, because the plan is only being explained. */
    private static final TreeNodeTag<Boolean> AWAITS_SUBQUERIES = new TreeNodeTag<>("varve.awaitsSubqueries");

    /** Passes that mark on to the table's scan. */
    static final class MarkScans extends Rule<LogicalPlan> {
        @Override
        public LogicalPlan apply(LogicalPlan plan) {
            Plans.nodes(plan).forEach(node -> {
                if (node instanceof DataSourceV2ScanRelation relation
                        && relation.scan() instanceof VarveScan scan
                        && relation.relation().getTagValue(AWAITS_SUBQUERIES).isDefined()) {
                    scan.markAsAwaitingSubqueries();
                }
            });
            return plan;
        }
    }

    private final SparkSession spark;

    InlineSubqueries(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (!OptimizationSwitches.PUSHDOWN.isOn(spark)
                || TableFilters.OF_DATA.in(plan).noneMatch(Plans::hasSubquery)) {
            return plan;
        }
        SubqueryResults results = new SubqueryResults(spark);
        TableFilters.OF_DATA
                .in(plan)
                .forEach(filter -> Plans.conjuncts(filter.condition()).stream()
                        .filter(conjunct -> conjunct.references().nonEmpty())
                        .flatMap(Plans::nodes)
                        .forEach(node -> {
                            if (node instanceof ScalarSubquery scalar
                                    && !isNested(scalar.dataType())
                                    && mayRun(scalar, filter)) {
                                results.scalar(scalar.plan());
                            }
                        }));
        return TableFilters.OF_DATA.replace(
                withScalars(plan, results), filter -> simplified(withLists(filter, results)));
    }

    /**
     * Spark may have copied a subquery to other nodes, which must see the same result. The condition of a {@code DELETE} stays,
     * or Spark would turn it into a delete by a filter, which is not checked for conflicts with what the subquery read.
     */
    private static LogicalPlan withScalars(LogicalPlan plan, SubqueryResults results) {
        LogicalPlan node = Plans.mapChildren(plan, child -> withScalars(child, results));
        return node instanceof Command
                ? node
                : node.mapExpressions(expression -> Plans.replace(
                        expression,
                        part -> part instanceof ScalarSubquery scalar
                                        && scalar.children().isEmpty()
                                ? results.knownScalar(scalar.plan())
                                : Optional.empty()));
    }

    /** Only a conjunct is replaced, because there it does not matter whether an {@code IN} is false or NULL. */
    private Filter withLists(Filter filter, SubqueryResults results) {
        Expression condition = Plans.conjuncts(filter.condition()).stream()
                .map(conjunct -> conjunct instanceof InSubquery in && isListable(in) && mayRun(in.query(), filter)
                        ? results.list(in.query().plan())
                                .map(values -> values.isEmpty()
                                        ? Literal.FalseLiteral()
                                        : (Expression) new In(in.values().head(), ScalaCollections.of(values)))
                                .orElse(conjunct)
                        : conjunct)
                .reduce(And::new)
                .orElseThrow();
        return new Filter(condition, filter.child());
    }

    /** Whether the {@code IN} tests one value of the table, and of a type whose equal values are identical. */
    private static boolean isListable(InSubquery in) {
        DataType type = in.values().head().dataType();
        return in.values().size() == 1
                && in.values().head().references().nonEmpty()
                && (type instanceof IntegralType
                        || type instanceof DecimalType
                        || type instanceof BinaryType
                        || type.equals(DataTypes.StringType)
                        || TimeStep.isTime(type));
    }

    /** The value of such a type could be too large to put into a plan. */
    private static boolean isNested(DataType type) {
        return !(type instanceof AtomicType);
    }

    /** {@code EXPLAIN} runs only a subquery that reads no file. For any other, this marks the table. */
    private boolean mayRun(SubqueryExpression subquery, Filter filter) {
        if (subquery.children().nonEmpty() || !subquery.deterministic() || !SourceRows.canRunAlone(subquery.plan())) {
            return false;
        } else if (RunningStatement.isPlanningAnotherQuery(spark)
                && !Plans.withSubqueries(subquery.plan()).allMatch(InlineSubqueries::readsNoFile)) {
            filter.child().setTagValue(AWAITS_SUBQUERIES, true);
            return false;
        }
        return true;
    }

    private static boolean readsNoFile(LogicalPlan node) {
        return node.children().nonEmpty()
                || node instanceof LocalRelation
                || node instanceof OneRowRelation
                || (node instanceof DataSourceV2ScanRelation relation && relation.scan() instanceof LocalScan);
    }

    /** Applies those of Spark's rules that bring a condition with new constants into the form that can be pushed down. */
    private static LogicalPlan simplified(Filter filter) {
        List<Rule<LogicalPlan>> rules = List.of(
                ConstantFolding$.MODULE$,
                NullPropagation$.MODULE$,
                LikeSimplification$.MODULE$,
                UnwrapCastInBinaryComparison$.MODULE$,
                ConstantFolding$.MODULE$,
                OptimizeIn$.MODULE$,
                ReplaceNullWithFalseInPredicate$.MODULE$,
                BooleanSimplification$.MODULE$);
        LogicalPlan plan = filter;
        for (Rule<LogicalPlan> rule : rules) {
            plan = rule.apply(plan);
        }
        return plan;
    }
}
