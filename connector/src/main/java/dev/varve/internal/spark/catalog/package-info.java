/**
 * Presents Varve tables to Spark, by name in a warehouse or by path. It also creates, alters, renames and drops tables
 * and namespaces.
 */
package dev.varve.internal.spark.catalog;
