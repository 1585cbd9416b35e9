package dev.varve.internal.spark.catalyst.statements;

import dev.varve.internal.spark.catalyst.RunningStatement;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTableWithFilters;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TruncateTable;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * The target of the running {@code DELETE} or {@code TRUNCATE}. When Spark asks a table to delete by a filter, it does
 * not pass these details.
 *
 * @param options the options that the statement gives its target
 * @param scan the target's scan, if Spark has planned one. Spark has then pushed the conditions of any view into it.
 */
public record RunningDelete(Map<String, String> options, Optional<Scan> scan) {
    /** Whether the statement is a {@code DELETE} that Spark has not rewritten as a row-level plan. */
    public static boolean lacksRowLevelPlan(SparkSession spark) {
        return RunningStatement.analyzedNodes(spark).anyMatch(DeleteFromTable.class::isInstance);
    }

    /** The options of the target in the row-level plan, for use while Spark is still optimizing the statement. */
    public static Map<String, String> optionsInRowLevelPlan(SparkSession spark) {
        return RunningStatement.analyzedNodes(spark)
                .flatMap(node ->
                        node instanceof WriteDelta write && write.originalTable() instanceof DataSourceV2Relation target
                                ? Stream.of(target.options().asCaseSensitiveMap())
                                : Stream.empty())
                .findFirst()
                .orElse(Map.of());
    }

    /** Empty unless this thread is executing such a statement. */
    public static Optional<RunningDelete> executing(SparkSession spark) {
        LogicalPlan command = RunningStatement.of(spark)
                .flatMap(running -> running.optimized()
                        .filter(node -> !(node instanceof WithCTE))
                        .findFirst())
                .orElse(null);
        if (command instanceof TruncateTable) {
            return Optional.of(new RunningDelete(Map.of(), Optional.empty()));
        } else if (command instanceof DeleteFromTableWithFilters delete
                && delete.table() instanceof DataSourceV2Relation target) {
            return Optional.of(new RunningDelete(target.options().asCaseSensitiveMap(), Optional.empty()));
        } else if (command instanceof DeleteFromTable delete
                && delete.table() instanceof DataSourceV2ScanRelation target) {
            return Optional.of(
                    new RunningDelete(target.relation().options().asCaseSensitiveMap(), Optional.of(target.scan())));
        }
        return Optional.empty();
    }
}
