/**
 * The checks of the {@code verify} procedure. They test that a table's metadata is consistent, and that the rows agree
 * with it.
 */
package dev.varve.internal.maintenance.verify;
