/**
 * Keeps a roll-up, which is a table computed by a query over another table, up to date. It rebuilds only the partitions
 * whose inputs have changed.
 */
package dev.varve.internal.spark.rollups;
