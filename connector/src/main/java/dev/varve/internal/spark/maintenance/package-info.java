/**
 * The parts of maintenance that run Spark jobs: compaction, folding, data retention, purging and verification. {@link
 * dev.varve.internal.spark.maintenance.Maintenance} runs the steps that are due.
 */
package dev.varve.internal.spark.maintenance;
