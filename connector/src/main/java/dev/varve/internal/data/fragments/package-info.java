/**
 * Reads the rows of a table's fragments as column batches. It combines each fragment's data files, overlays and
 * deletions, applies filters, and merges sorted runs. A scan task starts at
 * {@link dev.varve.internal.data.fragments.TaskReader}.
 */
package dev.varve.internal.data.fragments;
