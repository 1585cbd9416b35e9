/**
 * The classes that users name in Spark's configuration or call directly: the catalog, the {@code varve} format, the
 * optional planner rules, and the procedures.
 */
package dev.varve.spark;
