package dev.varve.it;

import java.util.List;

/** A table on which a statement can be held between its read and its commit. Only one statement runs at a time. */
interface RaceTable {
    /** Runs a statement until it is about to commit. What it returns runs the rest, and throws if the statement fails. */
    Runnable begin(RaceStatement statement);

    long version();

    /** The newest version's rows, by id. */
    List<RaceRow> rows();
}
