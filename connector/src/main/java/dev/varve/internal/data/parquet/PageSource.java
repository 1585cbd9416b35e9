package dev.varve.internal.data.parquet;

import org.apache.parquet.column.page.PageReader;

/**
 * Supplies, in order, the pages of one column that hold selected rows. Each page must report its first row and the
 * number of rows that start in it.
 */
public interface PageSource extends PageReader {
    /**
     * Releases the oldest page that is still in use, so that its memory can be reused. A page stays valid until it is
     * released.
     */
    default void release() {}

    /** The size of the buffer that holds fetched bytes. */
    long fetchedBytes();
}
