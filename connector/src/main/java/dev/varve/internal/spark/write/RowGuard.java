package dev.varve.internal.spark.write;

import dev.varve.VarveException;
import dev.varve.internal.data.RowCondition;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.writing.RowKeys;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.spark.catalyst.statements.ConstraintConditions;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * A condition that every row of a write must pass. Otherwise the write fails.
 *
 * @param reason what the error message says about a row that does not pass
 */
public record RowGuard(RowCondition condition, String code, String reason, String remedy) implements Serializable {
    static final String BREAKS_CONSTRAINT = "VARVE_CHECK_CONSTRAINT_VIOLATION";

    /** Guards the range of rows that a write may touch. {@code description} is how the error message refers to it. */
    public static RowGuard inside(RowCondition range, String code, String description) {
        return new RowGuard(
                range, code, "it lies outside " + description, "Filter the rows that you write, or widen the range.");
    }

    /** Guards a constraint. Call it for each job, because the condition may depend on the current time. */
    public static RowGuard of(SparkSession spark, String table, Schema schema, CheckConstraint constraint) {
        return new RowGuard(
                new Negated(ConstraintConditions.violation(spark, table, schema, constraint)),
                BREAKS_CONSTRAINT,
                "it breaks the constraint " + constraint,
                "Correct or filter the rows that you write, or drop the constraint.");
    }

    /** Returns a check of rows that have the table's columns. */
    public static Consumer<InternalRow> bind(List<RowGuard> guards, WriteContext context) {
        return guards.stream()
                .map(guard -> guard.bind(context))
                .reduce(Consumer::andThen)
                .orElse(row -> {});
    }

    /** Names a row that consists of {@code fields} by its values in the columns {@code shown}. */
    static String describe(InternalRow row, List<Field> fields, Set<Integer> shown) {
        List<Field> columns = fields.stream()
                .filter(column -> shown.contains(column.id()) && column.type().isOrdered())
                .toList();
        List<Value> values = RowKeys.columns(columns.stream().map(Field::id).toList(), fields)
                .apply(row);
        return columns.isEmpty()
                ? "a row"
                : IntStream.range(0, columns.size())
                        .mapToObj(i -> columns.get(i).name() + " = "
                                + SparkValues.text(values.get(i), columns.get(i).type()))
                        .collect(Collectors.joining(", ", "the row with ", ""));
    }

    private Consumer<InternalRow> bind(WriteContext context) {
        Predicate<InternalRow> test = condition.bind(context.columns());
        return row -> {
            if (!test.test(row)) {
                throw VarveException.of(
                        code,
                        "Cannot write " + describe(row, context.columns(), condition.columns()) + " to "
                                + context.tableName() + ": " + reason + ". Nothing was changed.",
                        remedy);
            }
        };
    }

    private record Negated(RowCondition condition) implements RowCondition {
        @Override
        public Set<Integer> columns() {
            return condition.columns();
        }

        @Override
        public Predicate<InternalRow> bind(List<Field> fields) {
            return condition.bind(fields).negate();
        }
    }
}
