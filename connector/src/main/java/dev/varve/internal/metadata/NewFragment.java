package dev.varve.internal.metadata;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A fragment that a task has written but that is not committed yet, and so has no id.
 *
 * @param placement its insert-time range covers only the rows that have an insert time of their own
 * @param arrivesAtCommit whether some row takes the commit's time as its insert time
 * @param stats the statistics by field id. If the file holds a field that is missing here, its statistics are unknown.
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

    /** Lets a reader open the fragment before it is committed. Only the lineage that its file stores is real. */
    public Fragment readable(long id) {
        FragmentFiles files = new FragmentFiles(List.of(file), List.of(), List.of()).inheriting(0);
        return new Fragment(id, rows, files, new RowLineage(0, 0, 0, 0, files.spilledFields()));
    }
}
