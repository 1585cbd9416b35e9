package dev.varve.internal.spark.catalyst.rules;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Before Spark 4.1, a view of a DataFrame holds its tables already resolved, so it has no references to resolve. */
final class TableReferences {
    private TableReferences() {}

    static boolean isReferenceWithOptions(LogicalPlan node) {
        return false;
    }
}
