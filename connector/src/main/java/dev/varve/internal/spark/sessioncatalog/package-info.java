/** Shares Spark's session catalog between Varve's tables and those of other formats. */
package dev.varve.internal.spark.sessioncatalog;
