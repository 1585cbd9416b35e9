package dev.varve.internal.spark.write;

import dev.varve.VarveException;
import dev.varve.internal.data.RowCondition;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.writing.RowKeys;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * A condition that every row of a write must pass. Otherwise the write fails.
 *
 * @param description how the error message refers to the condition
 */
public record RowGuard(RowCondition condition, String code, String description) implements Serializable {
    public Consumer<InternalRow> bind(WriteContext context) {
        Predicate<InternalRow> test = condition.bind(context.columns());
        List<Field> shown = context.columns().stream()
                .filter(column -> condition.columns().contains(column.id())
                        && column.type().isOrdered())
                .toList();
        return row -> {
            if (!test.test(row)) {
                List<Value> values = RowKeys.columns(
                                shown.stream().map(Field::id).toList(), context.columns())
                        .apply(row);
                String described = IntStream.range(0, shown.size())
                        .mapToObj(i -> shown.get(i).name() + " = "
                                + SparkValues.text(values.get(i), shown.get(i).type()))
                        .collect(Collectors.joining(", "));
                throw VarveException.of(
                        code,
                        "Cannot write the row with " + described + " to " + context.tableName() + ": it lies outside "
                                + description + ". Nothing was changed.",
                        "Filter the rows that you write, or widen the range.");
            }
        };
    }
}
