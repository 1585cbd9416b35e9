package dev.varve.internal.data.parquet;

import org.apache.parquet.column.page.PageReader;

/** The pages of one column that hold chosen rows, in order. Each tells its first row and how many rows start in it. */
public interface PageSource extends PageReader {
    /** Says that the oldest page still in use is not needed any more. Until then it stays valid. */
    default void release() {}

    /** The bytes that it has fetched and keeps. */
    long fetchedBytes();
}
