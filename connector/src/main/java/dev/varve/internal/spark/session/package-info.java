/**
 * The code that reads, writes and procedures share when they work with a Spark session. It reads settings, runs jobs,
 * commits, and translates Spark's predicates and partition transforms.
 */
package dev.varve.internal.spark.session;
