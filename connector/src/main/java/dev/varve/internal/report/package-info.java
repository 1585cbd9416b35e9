/**
 * Writes the HTML page of the {@code layout_report} procedure, which draws a table's fragments by event time and insert
 * time. It reads only metadata.
 */
package dev.varve.internal.report;
