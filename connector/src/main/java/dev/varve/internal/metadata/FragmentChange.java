package dev.varve.internal.metadata;

import java.io.Serializable;
import java.util.Map;

/**
 * The files that one task has written for an existing fragment. If one statement makes several changes to a fragment,
 * they never cover the same cell.
 *
 * @param stats the statistics of the new values, by field id. If the files hold a field that is missing here, its
 *     statistics are unknown.
 */
public record FragmentChange(long fragmentId, FragmentFiles files, Map<Integer, ColumnStats> stats)
        implements Serializable {
    public FragmentChange {
        stats = Map.copyOf(stats);
    }
}
