package dev.varve.internal.data.fragments;

import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.RoaringBitmap;

/** Decodes the rows of a fragment at chosen positions, batch by batch. */
interface SelectedRows {
    /** Selects positions whose pages the caller has announced. All that were selected before must have been read. */
    void selectExpected(RoaringBitmap selected);

    /** Reads the next batch. Returns false if no selected position is left. */
    boolean next();

    /** The current batch, valid until the next is read. */
    ColumnarBatch batch();

    long heldBytes();
}
