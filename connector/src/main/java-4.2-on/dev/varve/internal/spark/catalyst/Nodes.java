package dev.varve.internal.spark.catalyst;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.TransformExpression;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.jspecify.annotations.Nullable;

/** Builds the Catalyst nodes whose arguments differ between versions, for Spark 4.2 and later. */
public final class Nodes {
    /**
     * Whether Spark runs the join of a row-level statement an extra time, to filter the target by the matching keys.
     *
     * <p>Varve cannot use that filter. It does not describe the concurrently added rows that would have matched, and
     * the source may return different rows when the join runs again.
     */
    public static final boolean FILTERS_TARGET_BY_MATCHES = true;

    private Nodes() {}

    /** Removes the copy of the statement's condition from which Spark would build that filter. */
    public static LogicalPlan withoutMatchFilter(WriteDelta statement) {
        return statement.groupFilterCondition().isEmpty()
                ? statement
                : Plans.copy(statement, Map.of(5, scala.Option.empty()));
    }

    public static LogicalPlan append(NamedRelation table, LogicalPlan rows, Map<String, String> options) {
        return AppendData.byName(table, rows, ScalaCollections.of(options), false);
    }

    public static LogicalPlan appendByPosition(NamedRelation table, LogicalPlan rows, Map<String, String> options) {
        return AppendData.byPosition(table, rows, ScalaCollections.of(options), false);
    }

    public static LogicalPlan overwriteAll(NamedRelation table, LogicalPlan rows, Map<String, String> options) {
        return OverwriteByExpression.byName(table, rows, Literal.TrueLiteral(), ScalaCollections.of(options), false);
    }

    public static LogicalPlan overwritePartitions(NamedRelation table, LogicalPlan rows, Map<String, String> options) {
        return OverwritePartitionsDynamic.byName(table, rows, ScalaCollections.of(options), false);
    }

    public static Expression transform(BoundFunction function, Expression source, @Nullable Integer buckets) {
        return new TransformExpression(
                function,
                ScalaCollections.of(List.of(source)),
                scala.Option.<Object>apply(buckets),
                scala.Option.empty());
    }
}
