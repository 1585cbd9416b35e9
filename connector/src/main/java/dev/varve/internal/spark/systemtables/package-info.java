/**
 * The read-only tables that describe a table, such as {@code t.files} and {@code t.snapshots}. The driver computes
 * their rows from metadata.
 */
package dev.varve.internal.spark.systemtables;
