package dev.varve.internal.spark.write;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.RowCondition;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.fragments.LookAhead;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.fragments.SplitReader;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads a split, on an executor, to find the rows that pass a condition. */
public final class MatchingRows {
    private MatchingRows() {}

    /**
     * Returns the positions of the rows that pass the split's filters and the condition, if there is one. It may stop
     * once it has found {@code enough} rows.
     */
    public static RoaringBitmap in(ReadContext context, Split split, @Nullable RowCondition condition, int enough) {
        List<Field> columns = condition == null
                ? List.of()
                : condition.columns().stream().map(context.schema()::field).toList();
        Predicate<InternalRow> test = condition == null ? row -> true : condition.bind(columns);
        UnsafeProjection copy = UnsafeProjection.create(SparkTypes.stored(columns));
        RoaringBitmap matching = new RoaringBitmap();
        try (SplitReader reader = new SplitReader(
                context,
                split,
                columns,
                new LookAhead(context.likelyToStopAfter(enough), new ReadCounts()),
                SplitReader.Steering.NONE)) {
            while (matching.getCardinality() < enough && reader.next()) {
                ColumnarBatch batch = reader.batch();
                for (int row = 0; row < batch.numRows(); row++) {
                    if (test.test(copy.apply(batch.getRow(row)))) {
                        matching.add(reader.position(row));
                    }
                }
            }
        }
        matching.runOptimize();
        return matching;
    }
}
