package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.RowCondition;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads a split row by row, on an executor. */
public final class SplitRows {
    /** Takes a row, which is valid only during the call, and returns whether it wants more. */
    public interface Visitor {
        boolean visit(InternalRow row, int position);
    }

    private SplitRows() {}

    /**
     * Returns the positions of the rows that pass the split's filters and the condition, if there is one. It stops once
     * it has found {@code enough} rows.
     */
    public static RoaringBitmap matching(
            ReadContext context, Split split, @Nullable RowCondition condition, int enough) {
        List<Field> columns = condition == null ? List.of() : columns(context, condition.columns());
        Predicate<InternalRow> test = condition == null ? row -> true : condition.bind(columns);
        RoaringBitmap matching = new RoaringBitmap();
        int[] found = {0};
        visit(context.likelyToStopAfter(enough), split, columns, (row, position) -> {
            if (test.test(row)) {
                matching.add(position);
                found[0]++;
            }
            return found[0] < enough;
        });
        matching.runOptimize();
        return matching;
    }

    public static List<Field> columns(ReadContext context, Collection<Integer> ids) {
        return ids.stream().map(context.schema()::field).toList();
    }

    /** Shows the visitor these columns of each row that passes the split's filters. */
    public static void visit(ReadContext context, Split split, List<Field> columns, Visitor visitor) {

        UnsafeProjection copy = UnsafeProjection.create(SparkTypes.stored(columns));
        try (SplitReader reader = new SplitReader(
                context, split, columns, new LookAhead(context, new ReadCounts()), SplitReader.Steering.NONE)) {
            while (reader.next()) {
                ColumnarBatch batch = reader.batch();
                for (int row = 0; row < batch.numRows(); row++) {
                    if (!visitor.visit(copy.apply(batch.getRow(row)), reader.position(row))) {
                        return;
                    }
                }
            }
        }
    }
}
