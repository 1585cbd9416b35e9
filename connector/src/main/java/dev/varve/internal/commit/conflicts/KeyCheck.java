package dev.varve.internal.commit.conflicts;

import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.table.ScanScope;
import java.util.List;

/** Compares the keys of the rows that an operation adds with those of rows that other commits have added meanwhile. */
public interface KeyCheck {
    /** The fragments that could hold one of the operation's keys. */
    ScanScope scope();

    /** Reads the fragments to find out whether they hold one of the operation's keys. */
    boolean sharesKeyWith(List<LiveFragment> fragments);
}
