/**
 * Analyzes the plan of a roll-up's query, to find the inputs that it depends on and how it uses the event time.
 */
package dev.varve.internal.spark.catalyst.rollups;
