/**
 * Reads Parquet files that another program wrote and that a table has imported. These files may lack field ids, page
 * indexes and checksums, and their statistics cannot always be trusted.
 */
package dev.varve.internal.data.imported;
