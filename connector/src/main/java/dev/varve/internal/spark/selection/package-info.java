/**
 * Decides which version, branch and rows of a table a statement works on, from the table's name, the options and the
 * session's settings.
 */
package dev.varve.internal.spark.selection;
