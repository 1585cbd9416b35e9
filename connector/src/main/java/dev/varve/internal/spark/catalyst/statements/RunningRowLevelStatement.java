package dev.varve.internal.spark.catalyst.statements;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.trees.Origin;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The running {@code UPDATE}, {@code DELETE} or {@code MERGE}, as Spark analyzed it. */
public record RunningRowLevelStatement(WriteDelta write) {
    /** Empty if this thread runs no statement with this operation, as when the statement is only being explained. */
    public static Optional<RunningRowLevelStatement> of(SparkSession spark, RowLevelOperation operation) {
        return RunningStatement.analyzedNodes(spark)
                .flatMap(node ->
                        node instanceof WriteDelta write && write.operation().equals(operation)
                                ? Stream.of(new RunningRowLevelStatement(write))
                                : Stream.empty())
                .findFirst();
    }

    /** The options that the statement gives its target. */
    public CaseInsensitiveStringMap options() {
        return ((DataSourceV2Relation) write.table()).options();
    }

    /** Empty unless Varve understands the shape of the plan. */
    public Optional<StatementDescription> describe(List<Field> columns) {
        return StatementPlan.of(write, columns).map(StatementPlan::describe);
    }

    /**
     * Fails if the statement assigns a value to a metadata column. Spark silently drops such an assignment from the
     * plan, so this method looks for it in the statement's text.
     */
    public void requireNoMetadataAssigned(SparkSession spark) {
        Origin origin = write.origin();
        if (origin.sqlText().isEmpty()
                || origin.startIndex().isEmpty()
                || origin.stopIndex().isEmpty()) {
            return;
        }
        String text = StringUtils.substring(
                origin.sqlText().get(),
                (Integer) origin.startIndex().get(),
                (Integer) origin.stopIndex().get() + 1);
        if (Arrays.stream(MetadataField.values())
                .noneMatch(column -> text.toLowerCase(Locale.ROOT).contains(column.columnName()))) {
            return;
        }
        Plans.parse(spark, text)
                .flatMap(node -> ScalaCollections.list(node.expressions()).stream())
                .flatMap(Plans::nodes)
                .flatMap(expression -> expression instanceof Assignment assignment
                                && assignment.key() instanceof UnresolvedAttribute key
                        ? Stream.of(ScalaCollections.list(key.nameParts()))
                        : Stream.empty())
                // A struct's member may have the name of a metadata column.
                .filter(name -> name.size() == 1
                        || ScalaCollections.list(((LogicalPlan) write.table()).output()).stream()
                                .noneMatch(column -> column.name().equalsIgnoreCase(name.get(name.size() - 2))))
                .flatMap(name -> MetadataField.named(name.get(name.size() - 1)).stream())
                .findFirst()
                .ifPresent(column -> {
                    throw VarveException.of(
                            "VARVE_READ_ONLY",
                            "Cannot assign a value to " + column.columnName() + ": the table keeps that column itself.",
                            "Leave the assignment out.");
                });
    }
}
