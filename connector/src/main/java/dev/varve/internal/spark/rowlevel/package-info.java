/**
 * Runs {@code UPDATE}, {@code DELETE} and {@code MERGE}. Tasks write overlays for changed cells, deletion files for
 * removed rows, and fragments for new or moved rows. The driver commits them together.
 */
package dev.varve.internal.spark.rowlevel;
