package dev.varve.internal.data.fragments;

import dev.varve.internal.data.VectorCopy;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Runs of rows that wait to be copied from several batches to one. They are copied a column at a time, which is much kinder to the
 * processor's caches than a row at a time. The batches must not change until then.
 */
final class PendingCopies {
    private static final int MAX_RUNS = 1024;

    private final ColumnarBatch[] sources = new ColumnarBatch[MAX_RUNS];
    private final int[] starts = new int[MAX_RUNS];
    private final int[] lengths = new int[MAX_RUNS];
    private int runs;
    private int rows;

    void add(ColumnarBatch source, int start, int length) {
        sources[runs] = source;
        starts[runs] = start;
        lengths[runs++] = length;
        rows += length;
    }

    boolean isFull() {
        return runs == MAX_RUNS;
    }

    /** Copies the runs so that they end before the target's row {@code end}, and forgets them. */
    void copyTo(List<Field> columns, WritableColumnVector[] target, int end) {
        for (int column = 0; column < target.length; column++) {
            Type type = columns.get(column).type();
            int to = end - rows;
            for (int run = 0; run < runs; to += lengths[run++]) {
                VectorCopy.copy(
                        type,
                        (WritableColumnVector) sources[run].column(column),
                        starts[run],
                        target[column],
                        to,
                        lengths[run]);
            }
        }
        Arrays.fill(sources, 0, runs, null);
        runs = 0;
        rows = 0;
    }
}
