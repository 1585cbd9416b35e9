/**
 * Wraps the parts of Spark that are not public API: Catalyst's plans and expressions, session state, and private
 * members. Only this package and its subpackages may use them, so a new Spark version needs changes in few places.
 */
package dev.varve.internal.spark.catalyst;
