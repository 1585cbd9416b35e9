/**
 * Reads and writes the Parquet files that Varve creates, page by page. The reader of imported files uses the page
 * decoding here too. Every read of a data file's bytes goes through {@link dev.varve.internal.data.parquet.FileBytes}.
 */
package dev.varve.internal.data.parquet;
