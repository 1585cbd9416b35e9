package dev.varve.internal.spark.catalyst.rules;

import org.apache.spark.sql.catalyst.analysis.V2TableReference;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** From Spark 4.1 on, a view of a DataFrame holds references to its tables, and resolves them at each use. */
final class TableReferences {
    private TableReferences() {}

    static boolean isReferenceWithOptions(LogicalPlan node) {
        return node instanceof V2TableReference table && !table.options().isEmpty();
    }
}
