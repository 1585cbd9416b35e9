/**
 * Plans a read from metadata alone. It skips the fragments that cannot match a filter, and divides the rest into tasks
 * that deliver the order or grouping that the query needs. It does not depend on Spark.
 */
package dev.varve.internal.scan;
