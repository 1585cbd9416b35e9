package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.writing.PlacementColumns;
import dev.varve.internal.spark.catalog.VarveTable;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.predicates.TranslatedPredicate;
import dev.varve.internal.spark.session.OptimizationSwitches;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.optimizer.BooleanSimplification;
import org.apache.spark.sql.catalyst.optimizer.UnwrapCastInBinaryComparison;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Limits what a {@code MERGE} reads of its target to the times, partitions and sort keys that its source has. The
 * statement then also conflicts only with commits within those bounds.
 *
 * <p>The rule runs the source once and keeps its rows, so that the bounds and the join see the same ones. It does so only
 * if the statement is being executed, and so {@code EXPLAIN} shows no bounds.
 */
final class BoundMergeTarget extends Rule<LogicalPlan> {
    private final SparkSession spark;

    BoundMergeTarget(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (plan instanceof V2WriteCommand write
                && write.table() instanceof DataSourceV2Relation target
                && varveTable(target).isPresent()
                && OptimizationSwitches.PUSHDOWN.isOn(spark)
                && RunningStatement.analyzedNodes(spark).anyMatch(V2WriteCommand.class::isInstance)) {
            return Plans.mapChildren(plan, query -> bound(query, target, List.of()));
        }
        return plan;
    }

    /** @param unmatched the conditions of the clauses {@code WHEN NOT MATCHED BY SOURCE} */
    private LogicalPlan bound(LogicalPlan node, DataSourceV2Relation written, List<Expression> unmatched) {
        if (node instanceof MergeRows merge) {
            List<Expression> conditions = ScalaCollections.list(merge.notMatchedBySourceInstructions()).stream()
                    .map(MergeRows.Instruction::condition)
                    .toList();
            return Plans.mapChildren(node, child -> bound(child, written, conditions));
        } else if (node instanceof Project) {
            return Plans.mapChildren(node, child -> bound(child, written, unmatched));
        }
        return node instanceof Join join && join.condition().isDefined() ? boundJoin(join, written, unmatched) : node;
    }

    private LogicalPlan boundJoin(Join join, DataSourceV2Relation written, List<Expression> unmatched) {

        // Spark turns a MERGE that only inserts into an append of the source rows that the target lacks.
        boolean onlyInserts = !(written.table() instanceof RowLevelOperationTable);
        LogicalPlan targetSide = onlyInserts ? join.right() : join.left();
        LogicalPlan source = onlyInserts ? join.left() : join.right();
        boolean keepsUnmatched = join.joinType() == LeftOuter$.MODULE$ || join.joinType() == FullOuter$.MODULE$;
        boolean understood = onlyInserts
                ? join.joinType() == LeftAnti$.MODULE$
                : keepsUnmatched
                        ? !unmatched.isEmpty()
                        : join.joinType() == Inner$.MODULE$ || join.joinType() == RightOuter$.MODULE$;
        DataSourceV2Relation target = understood
                ? relationUnder(targetSide)
                        .filter(found -> isSame(found, written))
                        .orElse(null)
                : null;
        if (target == null || !SourceRows.canRunAlone(source)) {
            return join;
        }

        TableState table = varveTable(target).orElseThrow().state();
        List<SourceBound> bounds = Plans.conjuncts(join.condition().get()).stream()
                .flatMap(part ->
                        SourceBound.of(Plans.inlined(part, targetSide), prunable(target, table), source.outputSet())
                                .stream())
                .toList();
        List<Expression> alsoRead = keepsUnmatched
                ? unmatched.stream()
                        .map(condition -> simplePart(Plans.inlined(condition, targetSide), target, table))
                        .toList()
                : List.of();
        if (bounds.isEmpty() || alsoRead.contains(Literal.TrueLiteral())) {
            return join;
        }

        SourceRows rows = SourceRows.run(
                spark, source, bounds.stream().map(SourceBound::value).toList());
        Expression within = IntStream.range(0, bounds.size())
                .mapToObj(i -> rows.cover(i).map(bounds.get(i)::condition).orElse(Literal.TrueLiteral()))
                .reduce(And::new)
                .orElseThrow();
        LogicalPlan filtered = withFilter(targetSide, alsoRead.stream().reduce(within, Or::new));
        return join.withNewChildren(
                ScalaCollections.of(onlyInserts ? List.of(rows.plan(), filtered) : List.of(filtered, rows.plan())));
    }

    private static Optional<VarveTable> varveTable(DataSourceV2Relation relation) {
        Table table = relation.table() instanceof RowLevelOperationTable operated ? operated.table() : relation.table();
        return table instanceof VarveTable varve ? Optional.of(varve) : Optional.empty();
    }

    private static boolean isSame(DataSourceV2Relation read, DataSourceV2Relation written) {
        return (read.table() instanceof RowLevelOperationTable) == (written.table() instanceof RowLevelOperationTable)
                && varveTable(read)
                        .filter(table -> table.state()
                                .store()
                                .paths()
                                .equals(varveTable(written)
                                        .orElseThrow()
                                        .state()
                                        .store()
                                        .paths()))
                        .isPresent();
    }

    /** The table at the bottom of some projections and filters. */
    private static Optional<DataSourceV2Relation> relationUnder(LogicalPlan plan) {
        if (plan instanceof DataSourceV2Relation relation) {
            return Optional.of(relation);
        }
        return plan instanceof Project || plan instanceof Filter
                ? relationUnder(plan.children().head())
                : Optional.empty();
    }

    /** The columns by which metadata can rule fragments out. */
    private static AttributeSet prunable(DataSourceV2Relation target, TableState table) {
        Set<String> names = PlacementColumns.of(
                        table.structure(), null, List.of(table.structure().spec()))
                .stream()
                .mapToObj(ordinal -> table.schema().fields().get(ordinal).name())
                .collect(Collectors.toSet());
        return target.outputSet().filter(column -> names.contains(column.name()));
    }

    /** A condition that follows from the given one, and only compares the target's columns with constants. It cannot raise an error. */
    private static Expression simplePart(Expression condition, DataSourceV2Relation target, TableState table) {
        return Plans.conjuncts(condition).stream()
                .filter(part -> part.references().subsetOf(target.outputSet())
                        && Plans.pushable(part)
                                .filter(pushed -> TranslatedPredicate.of(
                                                List.of(pushed),
                                                table.schema(),
                                                table.structure().timeColumns())
                                        .exact())
                                .isPresent())
                .reduce(And::new)
                .orElse(Literal.TrueLiteral());
    }

    private static LogicalPlan withFilter(LogicalPlan plan, Expression condition) {
        return plan instanceof DataSourceV2Relation
                ? BooleanSimplification.apply(UnwrapCastInBinaryComparison.apply(new Filter(condition, plan)))
                : Plans.mapChildren(plan, child -> withFilter(child, condition));
    }
}
