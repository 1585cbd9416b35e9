/**
 * Appends and overwrites, for batch jobs and streams, and deletes by a filter. Tasks write the files, and the driver
 * commits them.
 */
package dev.varve.internal.spark.write;
