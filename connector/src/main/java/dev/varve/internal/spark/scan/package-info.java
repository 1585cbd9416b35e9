/**
 * Implements Spark's scan interfaces for a table. It accepts the filters, columns, limits and aggregates that Spark
 * pushes down, and gives Spark the planned tasks.
 */
package dev.varve.internal.spark.scan;
