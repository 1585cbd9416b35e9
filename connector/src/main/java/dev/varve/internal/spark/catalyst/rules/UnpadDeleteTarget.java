package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalog.VarveTable;
import dev.varve.internal.spark.catalyst.Plans;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Keeps Spark from padding the {@code CHAR} columns of the table that a {@code DELETE} names. It would put a projection
 * over the table, and then fail to plan the statement. It spares the target of an {@code UPDATE} in the same way. The
 * condition's own references keep their declared types, so its comparisons are still padded.
 */
final class UnpadDeleteTarget extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (plan instanceof DeleteFromTable delete && delete.resolved()) {
            return Plans.mapChildren(plan, UnpadDeleteTarget::unpadded);
        }
        return plan instanceof WithCTE ? Plans.mapChildren(plan, this::apply) : plan;
    }

    private static LogicalPlan unpadded(LogicalPlan target) {
        if (target instanceof DataSourceV2Relation relation && relation.table() instanceof VarveTable) {
            return target.mapExpressions(column -> CharVarcharUtils.cleanAttrMetadata((AttributeReference) column));
        }
        return target instanceof SubqueryAlias ? Plans.mapChildren(target, UnpadDeleteTarget::unpadded) : target;
    }
}
