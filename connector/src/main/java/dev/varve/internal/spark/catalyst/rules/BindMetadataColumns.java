package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalog.VarveTable;
import dev.varve.internal.spark.catalyst.Nodes;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.rowlevel.VarveRowLevelOperation;
import dev.varve.internal.types.MetadataField;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.analysis.ResolveRowLevelCommandAssignments;
import org.apache.spark.sql.catalyst.analysis.ResolveTimeZone;
import org.apache.spark.sql.catalyst.analysis.RewriteMergeIntoTable;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Lets every row-level statement use metadata columns. Without this rule, Spark fails on a {@code MERGE} that inserts,
 * and on a table with a {@code CHAR} or {@code VARCHAR} column.
 */
final class BindMetadataColumns extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (plan.analyzed()) {
            return plan;
        } else if (plan instanceof MergeIntoTable merge
                && merge.resolved()
                && usesMetadataColumns(merge)
                && EliminateSubqueryAliases.apply(merge.targetTable()) instanceof DataSourceV2Relation target
                && target.table() instanceof VarveTable) {
            // Rewrite the MERGE now. In its next pass Spark would add the metadata columns to the target, and then
            // require an insert clause to give a value for each of them.
            LogicalPlan rewritten =
                    RewriteMergeIntoTable.apply(ResolveTimeZone.apply(ResolveRowLevelCommandAssignments.apply(merge)));
            return rewritten instanceof MergeIntoTable ? rewritten : apply(rewritten);
        } else if ((plan instanceof DeleteFromTable || plan instanceof UpdateTable || plan instanceof MergeIntoTable)
                && EliminateSubqueryAliases.apply(plan.children().head()) instanceof DataSourceV2Relation target
                && target.table() instanceof VarveTable) {
            return bindUnboundColumns(plan, target);
        } else if (plan instanceof V2WriteCommand write
                && write.table() instanceof DataSourceV2Relation target
                && target.table() instanceof VarveTable) {
            return bindUnboundColumns(plan, target);
        } else if (plan instanceof WriteDelta write
                && write.table() instanceof DataSourceV2Relation target
                && write.operation() instanceof VarveRowLevelOperation) {
            // Remove Spark's filter by matching keys. The target's scan does not accept it, and Spark leaves the
            // metadata columns in its condition unbound.
            return bindUnboundColumns(Nodes.withoutMatchFilter(write), target);
        }
        return Plans.mapChildren(plan, this::apply);
    }

    private static boolean usesMetadataColumns(MergeIntoTable merge) {
        return ScalaCollections.list(merge.targetTable().metadataOutput()).stream()
                        .anyMatch(merge.references()::contains)
                || ScalaCollections.list(merge.references().toSeq()).stream()
                        .anyMatch(column ->
                                isMetadata(column) && !merge.inputSet().contains(column));
    }

    /**
     * Points each unbound reference to a metadata column at the target's column of that name. Such references arise
     * because Spark copies a target that has {@code CHAR} or {@code VARCHAR} columns, and the copy's metadata columns
     * get new ids.
     */
    private static LogicalPlan bindUnboundColumns(LogicalPlan statement, DataSourceV2Relation target) {
        if (Plans.nodes(statement)
                .flatMap(node -> ScalaCollections.list(node.expressions()).stream())
                .flatMap(Plans::nodes)
                .noneMatch(value -> value instanceof AttributeReference column && isMetadata(column))) {
            return statement;
        }
        Map<String, Attribute> targetColumns = new HashMap<>();
        Set<ExprId> bound = new HashSet<>();
        Plans.withSubqueries(statement).filter(node -> node.resolved()).forEach(node -> {
            if (node instanceof DataSourceV2Relation relation) {
                List<Attribute> columns = Stream.<Attribute>concat(
                                ScalaCollections.list(relation.output()).stream(),
                                ScalaCollections.list(relation.metadataOutput()).stream())
                        .toList();
                columns.forEach(column -> bound.add(column.exprId()));
                if (relation.output()
                        .head()
                        .exprId()
                        .equals(target.output().head().exprId())) {
                    columns.forEach(column -> targetColumns.putIfAbsent(column.name(), column));
                }
            } else if (!(node instanceof Project)) {
                ScalaCollections.list(node.producedAttributes().toSeq()).forEach(column -> bound.add(column.exprId()));
            }
            ScalaCollections.list(node.expressions()).stream()
                    .filter(Alias.class::isInstance)
                    .forEach(alias -> bound.add(((Alias) alias).exprId()));
        });

        return replace(
                statement,
                column -> isMetadata(column) && !bound.contains(column.exprId())
                        ? targetColumns.getOrDefault(column.name(), column)
                        : column);
    }

    private static boolean isMetadata(Attribute column) {
        return MetadataField.named(column.name()).isPresent()
                && column.metadata().contains("__metadata_col");
    }

    private static LogicalPlan replace(LogicalPlan plan, UnaryOperator<Attribute> change) {
        return Plans.mapChildren(plan, child -> replace(child, change))
                .mapExpressions(expression -> replace(expression, change));
    }

    private static Expression replace(Expression expression, UnaryOperator<Attribute> change) {
        if (expression instanceof AttributeReference column) {
            return change.apply(column);
        } else if (expression instanceof OuterReference outer && outer.e() instanceof AttributeReference column) {
            return new OuterReference(change.apply(column));
        }
        Expression inner = expression.mapChildren(child -> replace(child, change));
        return inner instanceof SubqueryExpression subquery
                ? subquery.withNewPlan(replace(subquery.plan(), change))
                : inner;
    }
}
