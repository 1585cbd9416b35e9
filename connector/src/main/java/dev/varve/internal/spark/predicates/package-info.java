/** Translates Spark's predicates into Varve's filters. */
package dev.varve.internal.spark.predicates;
