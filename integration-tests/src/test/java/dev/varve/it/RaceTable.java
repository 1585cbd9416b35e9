package dev.varve.it;

import java.util.List;

/** A table on which a statement can be held between its read and its commit. Only one statement runs at a time. */
interface RaceTable {
    /** Runs a statement until it is about to commit. What it returns runs the rest, and throws if the statement fails. */
    Runnable begin(RaceStatement statement);

    long version();

    /** Whether a statement and a compaction can both commit, in either order. That takes real files. */
    default boolean movesChanges() {
        return false;
    }

    /** Whether a statement is an insert into a table with a unique key, which settles every conflict itself. */
    default boolean isKeyedInsert(RaceStatement statement) {
        return false;
    }

    /** The newest version's rows, by id. */
    List<RaceRow> rows();
}
