/**
 * The planner rules that {@code VarveExtensions} adds to a session. Some make queries and updates faster, and the
 * others work around bugs and gaps in Spark.
 */
package dev.varve.internal.spark.catalyst.rules;
