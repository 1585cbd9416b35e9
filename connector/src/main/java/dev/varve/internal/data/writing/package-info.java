/**
 * Writes a task's rows to new fragments, and its updated cells to overlays. It keeps track of the files that it starts,
 * so that they can be deleted if the write fails.
 */
package dev.varve.internal.data.writing;
