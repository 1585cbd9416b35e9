/**
 * The view of a table at one version: its schema, its partitions and its live fragments. Start with
 * {@link dev.varve.internal.table.TableState}.
 */
package dev.varve.internal.table;
