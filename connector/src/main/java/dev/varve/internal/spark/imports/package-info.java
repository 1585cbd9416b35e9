/**
 * Imports Parquet files and Iceberg tables. A source file is used in place where that is possible; otherwise its rows
 * are copied.
 */
package dev.varve.internal.spark.imports;
