/**
 * Defines the procedures: their names, parameters, results and actions. SQL's {@code CALL}, the Java API and the
 * command line all run these definitions.
 */
package dev.varve.internal.spark.procedures;
