package dev.varve.internal.data.writing;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Checks the sort keys of a fragment's rows, one row after another. Its certificate names only the leading sort columns
 * by which the rows really ascend.
 */
public final class OrderCertifier {
    private final List<Integer> order;
    private final Function<InternalRow, List<Value>> keys;
    private final Schema schema;
    private final List<Field> columns;
    private List<Value> first = List.of();
    private List<Value> last = List.of();
    /** How many leading columns of the sort order the rows so far ascend by. */
    private int sortedColumns;

    public OrderCertifier(WriteContext context) {
        order = context.structure().sortOrder().fields();
        keys = RowKeys.columns(order, context.columns());
        schema = context.structure().schema();
        columns = context.columns();
        sortedColumns = order.size();
    }

    void see(InternalRow row) {
        if (isHolding()) {
            see(keys.apply(row));
        }
    }

    /** Takes the rows from {@code from} up to {@code to} of a batch, of which there must be at least one. */
    void see(ColumnarBatch batch, int from, int to) {
        if (!isHolding()) {
            return;
        }
        List<Field> fields = order.stream().map(schema::field).toList();
        List<ColumnVector> vectors = fields.stream()
                .map(field -> batch.column(columns.indexOf(field)))
                .toList();
        IntFunction<List<Value>> keyAt = row -> IntStream.range(0, fields.size())
                .mapToObj(i -> SparkValues.of(vectors.get(i), row, fields.get(i).type()))
                .toList();
        see(keyAt.apply(from));
        for (int row = from + 1; row < to; row++) {
            int comparison = 0;
            for (int i = 0; i < sortedColumns && comparison == 0; i++) {
                comparison = SparkValues.compare(fields.get(i).type(), vectors.get(i), row - 1, vectors.get(i), row);
                sortedColumns = comparison > 0 ? i : sortedColumns;
            }
        }
        last = keyAt.apply(to - 1);
    }

    /** Whether the keys so far ascend by some prefix of the sort order. */
    public boolean isHolding() {
        return sortedColumns > 0;
    }

    /** Takes the next row's values in the columns of the sort order. */
    public void see(List<Value> key) {
        if (last.isEmpty()) {
            first = key;
        }
        for (int i = 0; i < Math.min(sortedColumns, last.size()); i++) {
            int comparison = last.get(i).compareTo(key.get(i));
            if (comparison != 0) {
                sortedColumns = comparison > 0 ? i : sortedColumns;
                break;
            }
        }
        last = key;
    }

    /** The certificate for the rows so far, or null if they do not ascend by the first sort column. */
    public @Nullable SortCertificate certificate() {
        if (sortedColumns == 0) {
            return null;
        }
        Type leading = schema.field(order.get(0)).type();
        Long latest = leading.isTime() && last.get(0) instanceof Value.Int time
                ? TimeRange.micros(leading, time.value())
                : null;
        return new SortCertificate(
                order.subList(0, sortedColumns),
                first.subList(0, sortedColumns),
                last.subList(0, sortedColumns),
                latest);
    }
}
