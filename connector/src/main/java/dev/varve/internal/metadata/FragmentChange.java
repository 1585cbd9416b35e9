package dev.varve.internal.metadata;

import java.io.Serializable;
import java.util.Map;

/**
 * What a task has written for an existing fragment. Changes of one statement to one fragment cover different cells.
 *
 * @param stats by field id, of the new values; a field of the files that is missing here is unknown
 */
public record FragmentChange(long fragmentId, FragmentFiles files, Map<Integer, ColumnStats> stats)
        implements Serializable {
    public FragmentChange {
        stats = Map.copyOf(stats);
    }
}
