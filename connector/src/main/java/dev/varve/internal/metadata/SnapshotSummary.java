package dev.varve.internal.metadata;

import dev.varve.internal.errors.FileErrors;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a commit did, and what the ref holds after it.
 *
 * @param changedFields the top-level columns that were given new values in place
 * @param readUntouchedRows whether the statement's result depended on rows that it left as they were
 */
public record SnapshotSummary(
        @Nullable String applicationId,
        ChangedRows changedRows,
        long totalRows,
        long totalFragments,
        List<Integer> changedFields,
        boolean readUntouchedRows,
        CommitNote note) {

    /**
     * How many rows the commit added, updated and deleted.
     *
     * @param moved how many of the updated rows were deleted from one fragment and written to another
     */
    public record ChangedRows(long added, long updated, long deleted, long moved) {}

    public SnapshotSummary {
        FileErrors.require(totalRows >= 0 && totalFragments >= 0, "a snapshot has a negative total");
        changedFields = List.copyOf(changedFields);
    }
}
