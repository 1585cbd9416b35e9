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
 * Keeps Spark from padding the {@code CHAR} columns of a {@code DELETE}'s target.
 *
 * <p>Spark would pad them in a projection over the table, and then fail to plan the statement. This rule removes the
 * declared types from the target's columns, as Spark itself does for an {@code UPDATE}. The references in the condition
 * keep their declared types, so comparisons are still padded.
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
