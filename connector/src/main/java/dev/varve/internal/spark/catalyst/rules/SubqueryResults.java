package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.types.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.OctetLength;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import scala.Option;

/** Runs subqueries while their query is being planned. Each distinct subquery runs once. */
final class SubqueryResults {
    /** An {@code IN} with more distinct values than this is left to Spark's join. */
    private static final int MAX_VALUES = 10_000;

    /** The subquery of an {@code IN} is stopped after this many rows. */
    private static final int MAX_ROWS = 100_000;

    /** With longer values, that many rows would burden the driver. */
    private static final int MAX_VALUE_BYTES = 256;

    private final SparkSession spark;
    private final Map<LogicalPlan, Optional<Expression>> scalars = new HashMap<>();
    private final Map<LogicalPlan, Optional<List<Expression>>> lists = new HashMap<>();

    SubqueryResults(SparkSession spark) {
        this.spark = spark;
    }

    /** Runs a scalar subquery. Empty if it has several rows, which is an error that Spark will raise. */
    Optional<Expression> scalar(LogicalPlan subquery) {
        return scalars.computeIfAbsent(subquery.canonicalized(), unused -> {
            DataType type = subquery.output().head().dataType();
            List<InternalRow> rows = take(subquery, 2);
            return rows.size() > 1
                    ? Optional.empty()
                    : Optional.of(
                            new Literal(rows.isEmpty() ? null : rows.get(0).get(0, type), type));
        });
    }

    /** The result of a scalar subquery, if {@link #scalar} has run it. */
    Optional<Expression> knownScalar(LogicalPlan subquery) {
        return scalars.getOrDefault(subquery.canonicalized(), Optional.empty());
    }

    /** Runs the subquery of an {@code IN}, and returns its distinct values other than NULL. Empty if they exceed a limit. */
    Optional<List<Expression>> list(LogicalPlan subquery) {
        return lists.computeIfAbsent(subquery.canonicalized(), unused -> {
            Attribute column = subquery.output().head();
            DataType type = column.dataType();
            Expression tooLong = type instanceof StringType || type instanceof BinaryType
                    ? new GreaterThan(new OctetLength(column), new Literal(MAX_VALUE_BYTES, DataTypes.IntegerType))
                    : Literal.FalseLiteral();
            // NULL matches nothing, so after this it can stand for a value that is too long.
            List<InternalRow> rows = take(
                    new Project(
                            ScalaCollections.of(
                                    List.of(Plans.alias(new If(tooLong, new Literal(null, type), column), "value"))),
                            new Filter(new IsNotNull(column), subquery)),
                    MAX_ROWS + 1);
            Map<Value, Expression> distinct = new TreeMap<>();
            for (InternalRow row : rows) {
                if (row.isNullAt(0) || rows.size() > MAX_ROWS || distinct.size() > MAX_VALUES) {
                    return Optional.empty();
                }
                distinct.putIfAbsent(SparkValues.of(row.get(0, type)), new Literal(row.get(0, type), type));
            }
            return distinct.size() > MAX_VALUES ? Optional.empty() : Optional.of(List.copyOf(distinct.values()));
        });
    }

    private List<InternalRow> take(LogicalPlan query, int rows) {
        query.setAnalyzed();
        QueryExecution execution = spark.sessionState().executePlan(query, CommandExecutionMode.ALL());
        return SQLExecution.withNewExecutionId(execution, Option.apply("subquery of a filter"), () -> {
            RunningStatement.runsAhead(execution);
            return List.of(execution.executedPlan().executeTake(rows));
        });
    }
}
