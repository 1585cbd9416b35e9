package dev.varve.internal.data.writing;

import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Watches the keys of a fragment go by, and certifies only the order that it saw. */
public final class OrderCertifier {
    private final List<Integer> order;
    private final Function<InternalRow, List<Value>> keys;
    private final Schema schema;
    private List<Value> first = List.of();
    private List<Value> last = List.of();
    private int holding;

    public OrderCertifier(WriteContext context) {
        order = context.layout().sortOrder().fields();
        keys = RowKeys.columns(order, context.columns());
        schema = context.layout().schema();
        holding = order.size();
    }

    void see(InternalRow row) {
        if (isHolding()) {
            see(keys.apply(row));
        }
    }

    /** Whether the keys so far ascend by some prefix of the sort order. */
    public boolean isHolding() {
        return holding > 0;
    }

    /** Takes the next row's values in the columns of the sort order. */
    public void see(List<Value> key) {
        if (last.isEmpty()) {
            first = key;
        }
        for (int i = 0; i < Math.min(holding, last.size()); i++) {
            int comparison = last.get(i).compareTo(key.get(i));
            if (comparison != 0) {
                holding = comparison > 0 ? i : holding;
                break;
            }
        }
        last = key;
    }

    public @Nullable SortCertificate certificate() {
        if (holding == 0) {
            return null;
        }
        Type leading = schema.field(order.get(0)).type();
        Long latest = leading.isTime() && last.get(0) instanceof Value.Int time
                ? TimeRange.micros(leading, time.value())
                : null;
        return new SortCertificate(
                order.subList(0, holding), first.subList(0, holding), last.subList(0, holding), latest);
    }
}
