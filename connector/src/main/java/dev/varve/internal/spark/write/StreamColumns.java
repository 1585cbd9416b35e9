package dev.varve.internal.spark.write;

import dev.varve.VarveException;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.spark.catalog.VarveTable;
import dev.varve.internal.spark.catalyst.Nodes;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.session.PartitionFunctions;
import dev.varve.internal.table.TableState;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Turns a stream's rows into a table's. Spark hands them to a sink unchecked, so this applies what it would to a batch
 * append: columns by name, safe casts, and the rules for NULL and for lengths.
 */
public record StreamColumns(List<Expression> columns, List<Attribute> input) implements Serializable {
    static StreamColumns of(SparkSession spark, TableState table, StructType incoming) {
        LogicalPlan rows = Plans.standIn(spark, incoming).queryExecution().analyzed();
        LogicalPlan append =
                Nodes.append(Plans.relation(VarveTable.target(table), new PartitionFunctions(), null), rows, Map.of());
        try {
            LogicalPlan resolved = ((AppendData) Plans.analyze(spark, append)).query();
            LogicalPlan optimized = spark.sessionState().optimizer().execute(resolved);
            return new StreamColumns(
                    ScalaCollections.list(optimized.output()).stream()
                            .map(column -> Plans.inlined(column, optimized))
                            .toList(),
                    ScalaCollections.list(rows.output()));
        } catch (AnalysisException e) {
            throw VarveException.of(
                    "VARVE_SCHEMA_MISMATCH",
                    "The stream's columns do not fit " + table.name() + ": " + e.getMessage(),
                    "Cast or rename them, or set mergeSchema to add new ones.",
                    e);
        }
    }

    /** Whether rows of this type have the table's columns, with their types and in their order. */
    public static boolean match(TableState table, StructType incoming) {
        return DataType.equalsIgnoreNullability(
                SparkTypes.readSchema(table, table.schema().fields()), incoming);
    }

    UnaryOperator<InternalRow> bind() {
        return UnsafeProjection.create(ScalaCollections.of(columns), ScalaCollections.of(input))::apply;
    }
}
