/** Reads a table commit by commit, either as a stream of new rows or as a change feed. */
package dev.varve.internal.spark.streaming;
