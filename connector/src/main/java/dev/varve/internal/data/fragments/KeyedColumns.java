package dev.varve.internal.data.fragments;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * The columns that a sorted read needs: first the requested columns, then the sort keys that were not requested.
 *
 * @param keys the index in {@code columns} of each sort key
 * @param descending whether the keys descend with nulls last, and do not ascend with nulls first
 */
public record KeyedColumns(List<Field> columns, List<Integer> keys, boolean descending) {
    public static KeyedColumns of(Schema schema, List<Field> output, List<Integer> order, boolean descending) {
        List<Field> columns = Stream.concat(output.stream(), order.stream().map(schema::field))
                .distinct()
                .toList();
        return new KeyedColumns(
                columns,
                order.stream().map(id -> columns.indexOf(schema.field(id))).toList(),
                descending);
    }

    /** Compares the keys of two rows. The row that comes first is the lesser. */
    int compare(ColumnarBatch a, int rowA, ColumnarBatch b, int rowB) {
        for (int i = 0; i < keys.size(); i++) {
            int key = keys.get(i);
            int order = SparkValues.compare(columns.get(key).type(), a.column(key), rowA, b.column(key), rowB);
            if (order != 0) {
                return descending ? -order : order;
            }
        }
        return 0;
    }

    /** A number that is quicker to compare. Of two rows with different prefixes, the one with the lesser comes first. */
    long prefix(ColumnarBatch batch, int row) {
        Type type = columns.get(keys.get(0)).type();
        ColumnVector first = batch.column(keys.get(0));
        if (!SparkValues.isInteger(type)) {
            return 0;
        }
        long ascending = first.isNullAt(row) ? Long.MIN_VALUE : SparkValues.integer(first, row, type);
        return descending ? ~ascending : ascending;
    }
}
