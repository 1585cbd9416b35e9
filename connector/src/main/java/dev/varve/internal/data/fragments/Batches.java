package dev.varve.internal.data.fragments;

import org.apache.spark.sql.vectorized.ColumnarBatch;

/** A stream of batches of on-heap vectors. Each has at least one row and is valid until the next is read. */
public interface Batches extends AutoCloseable {
    boolean next();

    ColumnarBatch batch();

    /** About how much heap it holds now that Spark does not account for. */
    default long heldBytes() {
        return 0;
    }

    @Override
    void close();
}
