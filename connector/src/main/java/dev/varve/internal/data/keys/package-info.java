/** Finds rows with the same unique key within a task, and writes what becomes of them. */
package dev.varve.internal.data.keys;
