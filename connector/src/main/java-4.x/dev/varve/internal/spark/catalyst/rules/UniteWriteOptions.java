package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.config.Options;
import dev.varve.internal.spark.catalog.VarveTable;
import dev.varve.internal.spark.catalyst.Plans;
import java.util.Map;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Lets a write with options go through a view that has options of its own. Spark fails an assertion unless the two have
 * equal options, so this rule gives each of them the combined options.
 */
final class UniteWriteOptions extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (!(plan instanceof V2WriteCommand write)
                || !(write.table() instanceof DataSourceV2Relation relation)
                || !(relation.table() instanceof VarveTable)) {
            return plan;
        }
        Map<String, String> writeOptions = Plans.writeOptions(plan);
        Map<String, String> viewOptions = relation.options().asCaseSensitiveMap();
        if (writeOptions.isEmpty() || viewOptions.isEmpty() || writeOptions.equals(viewOptions)) {
            return plan;
        }
        Map<String, String> combined = Options.combineForWrite(writeOptions, viewOptions);
        return Plans.withWriteOptions(
                (LogicalPlan) write.withNewTable(Plans.withOptions(relation, combined)), combined);
    }
}
