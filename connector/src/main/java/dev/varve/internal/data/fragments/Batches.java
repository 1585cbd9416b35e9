package dev.varve.internal.data.fragments;

import java.util.Collection;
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

    /**
     * Takes one step towards the next rows: uses what the last step asked remote storage for, and asks for what the next
     * step needs. Returns false if there is no step to take. Taking the steps of several streams in turn lets their
     * requests run side by side. It is optional, because {@link #next} takes the steps that are left.
     */
    default boolean prepare() {
        return false;
    }

    /** After the last step of {@link #prepare}, starts to fetch the pages of the next rows. This is optional too. */
    default void prefetch() {}

    /** The approximate heap that this stream holds once it is prepared; infinite if preparing it early gains nothing. */
    default double preparedBytes() {
        return Double.POSITIVE_INFINITY;
    }

    /** Prepares streams step by step in turn, and then starts to fetch their pages. */
    static void prepareTogether(Collection<? extends Batches> streams) {
        while (prepareEach(streams)) {
            // Each round waits for storage once.
        }
        streams.forEach(Batches::prefetch);
    }

    /** Takes one step of each stream, and returns whether any had one. */
    static boolean prepareEach(Collection<? extends Batches> streams) {
        boolean any = false;
        for (Batches stream : streams) {
            any |= stream.prepare();
        }
        return any;
    }

    @Override
    void close();
}
