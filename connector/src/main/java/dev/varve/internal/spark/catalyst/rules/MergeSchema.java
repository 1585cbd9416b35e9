package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.config.Options;
import dev.varve.internal.spark.catalog.TableChanges;
import dev.varve.internal.spark.catalog.VarveTable;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.table.TableState;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Applies the option {@code mergeSchema} to catalog tables. The rule must run before Spark checks the write's columns
 * against the table's. Spark may not have resolved the table by then, so the rule resolves it.
 */
final class MergeSchema extends Rule<LogicalPlan> {
    private final SparkSession spark;

    MergeSchema(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (!(plan instanceof V2WriteCommand write)
                || !write.isByName()
                || options(plan).isEmpty()) {
            return plan;
        }
        LogicalPlan target = (LogicalPlan) write.table();
        if (!(spark.sessionState()
                                .analyzer()
                                .execute(target)
                                .find(DataSourceV2Relation.class::isInstance)
                                .getOrElse(() -> target)
                        instanceof DataSourceV2Relation relation)
                || !(relation.table() instanceof VarveTable table)
                || !Options.forWrite(options(plan)).flag("mergeSchema")) {
            return plan;
        }
        // writeTo passes its query unresolved.
        LogicalPlan rows = spark.sessionState().analyzer().execute(write.query());
        if (table.state().schemaChange() != null || !rows.resolved()) {
            return plan;
        }
        TableState merged = TableChanges.merge(table.state().refreshed(), rows.schema());
        return merged.schema().equals(table.state().schema())
                ? plan
                : (LogicalPlan) write.withNewTable(Plans.withColumnsOf(relation, table.evolved(merged)));
    }

    private static Map<String, String> options(LogicalPlan plan) {
        Map<String, String> options = Plans.writeOptions(plan);
        return options.keySet().stream().anyMatch(name -> name.replace("-", "").equalsIgnoreCase("mergeSchema"))
                ? options
                : Map.of();
    }
}
