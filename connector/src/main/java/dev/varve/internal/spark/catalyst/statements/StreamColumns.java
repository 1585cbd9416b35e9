package dev.varve.internal.spark.catalyst.statements;

import dev.varve.VarveException;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.spark.catalyst.Nodes;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.table.TableState;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Converts a stream's rows to the columns of a table. Spark passes them to a sink unchecked, so this class applies the
 * rules of a batch append: it matches columns by name, adds safe casts, and checks for NULL and for length.
 */
public record StreamColumns(List<Expression> columns, List<Attribute> input) implements Serializable {
    public static StreamColumns of(SparkSession spark, TableState table, StructType incoming) {
        LogicalPlan rows = Plans.placeholder(spark, incoming).queryExecution().analyzed();
        LogicalPlan append = Nodes.append(DirectAccess.relation(new ColumnsOnly(table)), rows, Map.of());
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
    public static boolean alreadyFit(TableState table, StructType incoming) {
        return DataType.equalsIgnoreNullability(
                SparkTypes.readSchema(table, table.schema().fields()), incoming);
    }

    public UnaryOperator<InternalRow> bind() {
        return UnsafeProjection.create(ScalaCollections.of(columns), ScalaCollections.of(input))::apply;
    }

    /** As much of a table as Spark needs in order to analyze an append. The append never runs. */
    private record ColumnsOnly(TableState table) implements Table {
        @Override
        public String name() {
            return table.name();
        }

        @Override
        @SuppressWarnings("deprecation")
        public StructType schema() {
            return SparkTypes.declared(table.schema().fields());
        }

        @Override
        public Set<TableCapability> capabilities() {
            return Set.of(TableCapability.BATCH_WRITE);
        }
    }
}
