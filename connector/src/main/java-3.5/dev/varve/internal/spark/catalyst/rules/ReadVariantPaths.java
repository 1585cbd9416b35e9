package dev.varve.internal.spark.catalyst.rules;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/** Changes nothing, because Spark 3.5 has no variants. */
final class ReadVariantPaths extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return plan;
    }
}
