package dev.varve.internal.data.fragments;

import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A stream of batches of on-heap vectors. Each batch has at least one row, and is valid until the next call of
 * {@link #next}.
 */
public interface Batches extends AutoCloseable {
    boolean next();

    ColumnarBatch batch();

    /** The approximate heap that this stream holds now, not counting memory that Spark manages. */
    default long heldBytes() {
        return 0;
    }

    @Override
    void close();
}
