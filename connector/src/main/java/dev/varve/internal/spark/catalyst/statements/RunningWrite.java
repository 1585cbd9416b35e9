package dev.varve.internal.spark.catalyst.statements;

import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.catalyst.SparkLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/** Finds out from the plan of the running statement what Spark does not tell a {@link Write}. */
public final class RunningWrite {
    private RunningWrite() {}

    /**
     * Returns the scans through which the statement reads the table that it writes to, except the {@link #targetScans}.
     * Empty if they cannot be known, because the statement is not found or may read the table without a scan.
     */
    public static Optional<List<Scan>> otherScans(SparkSession spark, Write write, Predicate<Table> isTarget) {
        RunningStatement statement = executing(spark, write).orElse(null);
        if (statement == null) {
            return Optional.empty();
        }
        Predicate<LogicalPlan> namesTarget =
                node -> node instanceof DataSourceV2Relation relation && isTarget.test(relation.table());
        // Each insert of a multi-insert commits by itself. If its reads counted, it would conflict with the earlier
        // ones.
        if (statement.analyzed().noneMatch(namesTarget) || statement.insertsSeveralTimes()) {
            return Optional.of(List.of());
        }
        List<Scan> scans = new ArrayList<>();
        for (LogicalPlan node : statement.optimized().toList()) {
            if (node instanceof DataSourceV2ScanRelation relation
                    && isTarget.test(relation.relation().table())) {
                scans.add(relation.scan());
            } else if (node instanceof InMemoryRelation || namesTarget.test(node)) {
                return Optional.empty();
            }
        }
        return Optional.of(scans);
    }

    /** The scans that find the rows which a row-level statement changes. Empty if the statement is not found. */
    public static Optional<List<Scan>> targetScans(SparkSession spark, Write write) {
        return executing(spark, write)
                .map(statement -> statement
                        .optimized()
                        .flatMap(node -> node instanceof DataSourceV2ScanRelation relation
                                        && relation.relation().table() instanceof RowLevelOperationTable
                                ? Stream.of(relation.scan())
                                : Stream.empty())
                        .toList());
    }

    /** The options of the view through which the statement writes to a table, if Spark does not pass them on. */
    @SuppressWarnings("ReferenceEquality")
    public static Map<String, String> withheldOptions(SparkSession spark, Table target) {
        return SparkLine.PASSES_VIEW_OPTIONS_TO_WRITES
                ? Map.of()
                : RunningStatement.analyzedNodes(spark)
                        .flatMap(node -> node instanceof V2WriteCommand write
                                        && write.table() instanceof DataSourceV2Relation relation
                                        && relation.table() == target
                                ? Stream.of(relation.options().asCaseSensitiveMap())
                                : Stream.empty())
                        .findFirst()
                        .orElse(Map.of());
    }

    /** Whether Spark has added a cast that rounds the statement's values to fit the table's columns. */
    public static boolean roundsValues(SparkSession spark) {
        return RunningStatement.analyzedNodes(spark)
                .flatMap(node -> node instanceof V2WriteCommand write
                        ? ScalaCollections.list(write.query().expressions()).stream()
                        : Stream.empty())
                .flatMap(Plans::nodes)
                .anyMatch(value -> value instanceof Cast cast
                        && cast.getTagValue(Cast.BY_TABLE_INSERTION()).isDefined()
                        && rounds(cast.child().dataType(), cast.dataType()));
    }

    private static boolean rounds(DataType from, DataType to) {
        return (from instanceof DoubleType && to instanceof FloatType)
                || (from instanceof DecimalType given
                        && to instanceof DecimalType stored
                        && given.scale() > stored.scale());
    }

    private static Optional<RunningStatement> executing(SparkSession spark, Write write) {
        return RunningStatement.of(spark)
                .filter(statement -> statement.commandOf(write).isPresent());
    }
}
