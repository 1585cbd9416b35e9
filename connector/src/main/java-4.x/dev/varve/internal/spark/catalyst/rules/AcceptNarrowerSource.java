package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalog.TableChanges;
import dev.varve.internal.spark.catalog.VarveTable;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.table.TableState;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Lets {@code MERGE WITH SCHEMA EVOLUTION} assign a narrower value to a column, such as an {@code INT} to a
 * {@code BIGINT}.
 *
 * <p>Spark 4.1 tries to change the table's column to the source's type, even if that type is narrower. It does so only
 * when the value is a bare column. This rule therefore wraps the value in a cast if the table can already hold it.
 */
final class AcceptNarrowerSource extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (plan instanceof MergeIntoTable merge
                && merge.withSchemaEvolution()
                && EliminateSubqueryAliases.apply(merge.targetTable()) instanceof DataSourceV2Relation target
                && target.table() instanceof VarveTable table) {
            return merge.mapExpressions(expression -> castNarrowerValues(expression, table.state()));
        }
        return plan.resolved() ? plan : Plans.mapChildren(plan, this::apply);
    }

    private static Expression castNarrowerValues(Expression expression, TableState table) {
        if (expression instanceof Assignment assignment
                && assignment.resolved()
                && assignment.key() instanceof Attribute column
                && assignment.value() instanceof Attribute value
                && !DataType.equalsIgnoreNullability(value.dataType(), column.dataType())
                && TableChanges.merge(table, new StructType().add(column.name(), value.dataType()))
                                .schemaChange()
                        == null) {
            return new Assignment(
                    column,
                    new Cast(
                            value,
                            value.dataType(),
                            scala.Option.apply(SQLConf.get().sessionLocalTimeZone()),
                            EvalMode.ANSI()));
        }
        return expression instanceof MergeAction
                ? expression.mapChildren(child -> castNarrowerValues(child, table))
                : expression;
    }
}
