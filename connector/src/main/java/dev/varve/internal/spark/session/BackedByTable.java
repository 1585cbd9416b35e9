package dev.varve.internal.spark.session;

import dev.varve.internal.table.TableState;

/** A Spark table whose rows come from a Varve table: that table itself, its change feed or one of its system tables. */
public interface BackedByTable {
    TableState state();
}
