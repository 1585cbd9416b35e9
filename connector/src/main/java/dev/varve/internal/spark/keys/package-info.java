/** Chooses the rows whose unique keys must be compared, and runs the jobs that look for repeated keys. */
package dev.varve.internal.spark.keys;
