package dev.varve.internal.data.fragments;

import dev.varve.internal.data.RowCondition;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.expressions.Filter;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Tests rows with a condition that only Spark can evaluate. It never fails a query, because Spark might not have evaluated the
 * condition on the row at fault. After the first error it lets every row pass, and Spark raises the error if it is due.
 */
final class OpaqueFilter {
    private static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger(OpaqueFilter.class);

    private final Filter.Opaque filter;
    private @Nullable Predicate<InternalRow> compiled;
    private boolean failed;

    OpaqueFilter(Filter.Opaque filter) {
        this.filter = filter;
    }

    /** Tests the rows of the current batch that pass so far. Those that it cannot test still pass, and are added to {@code undecided}. */
    void narrow(FragmentRows rows, boolean[] passes, RoaringBitmap undecided) {
        int row = 0;
        try {
            ColumnarBatch batch = rows.batch();
            for (; !failed && row < passes.length; row++) {
                passes[row] = passes[row] && compiled().test(batch.getRow(row));
            }
        } catch (Exception | StackOverflowError e) {
            LOG.debug("Leaving the condition {} to Spark", filter.sql(), e);
            failed = true;
        }
        for (; row < passes.length; row++) {
            if (passes[row]) {
                undecided.add(rows.position(row));
            }
        }
    }

    /** A nested value is copied out of its vector first. In a vector, some of Spark's functions overlook a NULL element. */
    private Predicate<InternalRow> compiled() {
        if (compiled == null) {
            Predicate<InternalRow> condition = ((RowCondition) filter.condition()).bind(filter.columns());
            if (filter.columns().stream().anyMatch(column -> column.type().isNested())) {
                UnsafeProjection copy = UnsafeProjection.create(SparkTypes.stored(filter.columns()));
                compiled = row -> condition.test(copy.apply(row));
            } else {
                compiled = condition;
            }
        }
        return compiled;
    }
}
