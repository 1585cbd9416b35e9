package dev.varve.internal.data.parquet;

import java.io.IOException;
import org.apache.parquet.column.Encoding;

/**
 * Decodes the values of one kind of column for a {@link FlatColumnDecoder}. It works in two steps, with one long for each value
 * in between, so that the caller can make room for the NULLs in the same way for every type.
 */
interface FlatValues {
    /** Starts on the entries of a row group's dictionary. */
    void useDictionary(PageCursor entries, int count);

    /** Starts on the values of a page that does not use the dictionary. */
    void startPage(PageCursor values, Encoding encoding) throws IOException;

    /** Reads the next values of that page. */
    void read(long[] target, int count);

    void skip(int count, long[] scratch);

    /** Puts what {@link #read} returned into the vector's rows from {@code at} on. The rows that are NULL have a 0. */
    void put(long[] values, int at, int count);

    /** The same for ids of the dictionary's entries. It may overwrite them. */
    void putIds(long[] ids, int at, int count);

    /** Completes a batch of this many rows. */
    default void endBatch(int rows) {}
}
