/**
 * Runs the tasks of a read on Spark's executors, and reports their metrics. Batch scans, streams and the change feed
 * all use it.
 */
package dev.varve.internal.spark.readers;
