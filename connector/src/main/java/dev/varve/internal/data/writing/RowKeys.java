package dev.varve.internal.data.writing;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;

/**
 * Builds functions that read a sort key or a partition key from a row. {@code rowFields} lists the row's columns in
 * order.
 */
public final class RowKeys {
    private RowKeys() {}

    public static Function<InternalRow, List<Value>> columns(List<Integer> fieldIds, List<Field> rowFields) {
        List<Function<InternalRow, Value>> parts =
                fieldIds.stream().map(id -> column(id, rowFields)).toList();
        return row -> read(parts, row);
    }

    /** Reads the fields from {@code from} up to {@code to} of rows that have these types. */
    static Function<InternalRow, List<Value>> fields(List<DataType> types, int from, int to) {
        List<Function<InternalRow, Value>> parts = IntStream.range(from, to)
                .mapToObj(i -> SparkValues.reader(i, types.get(i)))
                .toList();
        return row -> read(parts, row);
    }

    public static Function<InternalRow, List<Value>> partition(PartitionSpec spec, List<Field> rowFields) {
        List<Function<InternalRow, Value>> parts = spec.fields().stream()
                .map(field -> {
                    Type type = new Schema(0, rowFields).field(field.sourceId()).type();
                    return column(field.sourceId(), rowFields).andThen(value -> field.apply(type, value));
                })
                .toList();
        return row -> read(parts, row);
    }

    /** Reduces a row to some of its columns. The result is valid for as long as the row is. */
    public static UnaryOperator<InternalRow> selecting(List<Field> columns, List<Field> rowFields) {
        if (columns.equals(rowFields)) {
            return row -> row;
        }
        int[] ordinals = columns.stream().mapToInt(rowFields::indexOf).toArray();
        DataType[] types =
                columns.stream().map(column -> SparkTypes.stored(column.type())).toArray(DataType[]::new);
        InternalRow selected = new GenericInternalRow(ordinals.length);
        return row -> {
            for (int i = 0; i < ordinals.length; i++) {
                selected.update(i, row.get(ordinals[i], types[i]));
            }
            return selected;
        };
    }

    private static Function<InternalRow, Value> column(int fieldId, List<Field> rowFields) {
        Field field = new Schema(0, rowFields).field(fieldId);
        return SparkValues.reader(rowFields.indexOf(field), SparkTypes.stored(field.type()));
    }

    private static List<Value> read(List<Function<InternalRow, Value>> parts, InternalRow row) {
        Value[] values = new Value[parts.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = parts.get(i).apply(row);
        }
        return Arrays.asList(values);
    }
}
