package dev.varve.internal.metadata;

import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A fragment that a task has written and no commit has numbered yet.
 *
 * @param placement its insert time covers only the rows that state one
 * @param arrivesAtCommit whether some row takes the commit's time as its insert time
 * @param stats by field id; a field of the file that is missing here is unknown
 */
public record NewFragment(
        FragmentPlacement placement,
        boolean arrivesAtCommit,
        int rows,
        DataFile file,
        @Nullable SortCertificate certificate,
        Map<Integer, ColumnStats> stats)
        implements Serializable {
    public NewFragment {
        stats = Map.copyOf(stats);
    }
}
