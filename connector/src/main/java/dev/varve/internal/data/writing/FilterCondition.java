package dev.varve.internal.data.writing;

import dev.varve.internal.data.RowCondition;
import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;

/** Tests rows against a filter on top-level columns. A test of a metadata column passes, because new rows have no such value yet. */
public record FilterCondition(Filter filter) implements RowCondition {
    @Override
    public Set<Integer> columns() {
        return filter.fieldIds().stream()
                .filter(id -> MetadataField.withId(id).isEmpty())
                .collect(Collectors.toSet());
    }

    @Override
    public Predicate<InternalRow> bind(List<Field> fields) {
        List<Integer> ids = List.copyOf(columns());
        Function<InternalRow, List<Value>> cells = RowKeys.columns(ids, fields);
        return row -> {
            List<Value> values = cells.apply(row);
            return filter.map(leaf -> {
                        int index = ids.indexOf(leaf.fieldId());
                        return index < 0 || BoundsEvaluator.accepts(leaf, values.get(index))
                                ? Filter.all()
                                : Filter.none();
                    })
                    .isAll();
        };
    }
}
