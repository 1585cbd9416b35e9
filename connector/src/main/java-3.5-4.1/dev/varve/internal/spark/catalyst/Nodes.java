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

/** Builds the Catalyst nodes whose arguments differ between versions, for Spark 3.5 to 4.1. */
public final class Nodes {
    /** Whether Spark first filters the target of a row-level statement by the matching keys. Only 4.2 and later do. */
    public static final boolean FILTERS_TARGET_BY_MATCHES = false;

    private Nodes() {}

    /** Returns the statement unchanged, because these versions of Spark have no such filter. */
    public static LogicalPlan withoutMatchFilter(WriteDelta statement) {
        return statement;
    }

    public static LogicalPlan append(NamedRelation table, LogicalPlan rows, Map<String, String> options) {
        return AppendData.byName(table, rows, ScalaCollections.of(options));
    }

    public static LogicalPlan appendByPosition(NamedRelation table, LogicalPlan rows, Map<String, String> options) {
        return AppendData.byPosition(table, rows, ScalaCollections.of(options));
    }

    public static LogicalPlan overwriteAll(NamedRelation table, LogicalPlan rows, Map<String, String> options) {
        return OverwriteByExpression.byName(table, rows, Literal.TrueLiteral(), ScalaCollections.of(options));
    }

    public static LogicalPlan overwritePartitions(NamedRelation table, LogicalPlan rows, Map<String, String> options) {
        return OverwritePartitionsDynamic.byName(table, rows, ScalaCollections.of(options));
    }

    public static Expression transform(BoundFunction function, Expression source, @Nullable Integer buckets) {
        return new TransformExpression(
                function, ScalaCollections.of(List.of(source)), scala.Option.<Object>apply(buckets));
    }
}
