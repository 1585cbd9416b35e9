package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.VectorSizes;
import dev.varve.internal.types.Field;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;

/** Reusable vectors in which a caller builds one batch after another, each within a budget. */
final class BatchBuffer {
    private final List<Field> columns;
    private final ReadBudget budget;
    private final WritableColumnVector[] vectors;
    private VectorSizes sizes = new VectorSizes();

    BatchBuffer(List<Field> columns, ReadBudget budget) {
        this(columns, budget, budget.batchRows());
    }

    /** For batches of at most this many rows. */
    BatchBuffer(List<Field> columns, ReadBudget budget, int rows) {
        this.columns = columns;
        this.budget = budget.forColumns(columns, rows);
        vectors = new WritableColumnVector[columns.size()];
        allocate();
    }

    WritableColumnVector[] vectors() {
        return vectors;
    }

    int capacity() {
        return budget.batchRows();
    }

    /** Whether another row may be added, given that the vectors now hold this many rows. */
    boolean hasRoom(int rows) {
        return sizes.measure() < budget.batchBytes() && rows < capacity();
    }

    void clear() {
        if (sizes.isWasteful(budget)) {
            sizes = new VectorSizes();
            allocate();
        }
        Arrays.stream(vectors).forEach(WritableColumnVector::reset);
    }

    long heldBytes() {
        sizes.measure();
        return sizes.heldBytes();
    }

    private void allocate() {
        for (int i = 0; i < vectors.length; i++) {
            vectors[i] = SparkTypes.vector(columns.get(i).type(), capacity());
            sizes.watch(columns.get(i).type(), vectors[i]);
        }
    }
}
