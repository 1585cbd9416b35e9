package dev.varve.internal.table;

import dev.varve.internal.metadata.TableDefinition;

/**
 * Columns that a write adds or widens to fit its rows. They are committed with those rows, or not at all.
 *
 * @param before the definition from which the change was computed
 */
public record SchemaChange(TableDefinition before, TableDefinition after) {}
