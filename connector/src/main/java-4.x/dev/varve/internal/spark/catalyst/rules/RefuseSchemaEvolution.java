package dev.varve.internal.spark.catalyst.rules;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.Plans;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Refuses {@code MERGE WITH SCHEMA EVOLUTION} on Spark 4.0, which parses the clause and then ignores it. The statement
 * would succeed without the source's new columns.
 *
 * <p>Spark may rewrite the statement in the same pass in which it resolves the target. This rule therefore runs before
 * that pass, and resolves the target itself.
 */
final class RefuseSchemaEvolution extends Rule<LogicalPlan> {
    private final SparkSession spark;

    RefuseSchemaEvolution(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (Plans.nodes(plan).anyMatch(this::evolvesVarveTable)) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "Cannot run MERGE WITH SCHEMA EVOLUTION: Spark 4.0 would leave out the source's new columns.",
                    "Add the columns with ALTER TABLE and run a plain MERGE, or use Spark 4.1 or later.");
        }
        return plan;
    }

    private boolean evolvesVarveTable(LogicalPlan node) {
        return node instanceof MergeIntoTable merge
                && merge.withSchemaEvolution()
                && Plans.nodes(spark.sessionState().analyzer().execute(merge.targetTable()))
                        .anyMatch(KeepOptionsApart::readsVarveTable);
    }
}
