/**
 * The changes that can be committed to a table, such as an append, an overwrite or a rollback. Each is an
 * {@link dev.varve.internal.commit.Operation}.
 */
package dev.varve.internal.commit.operations;
