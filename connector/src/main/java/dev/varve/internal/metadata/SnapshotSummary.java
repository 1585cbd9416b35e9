package dev.varve.internal.metadata;

import dev.varve.internal.errors.FileErrors;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a commit did, and what the ref holds after it.
 *
 * @param movedRows those of the updated rows that were deleted and written anew
 * @param changedFields the top-level columns that were given new values in place
 * @param readUntouchedRows whether the statement's result depended on rows that it left as they were
 */
public record SnapshotSummary(
        @Nullable String applicationId,
        long addedRows,
        long updatedRows,
        long deletedRows,
        long movedRows,
        long totalRows,
        long totalFragments,
        List<Integer> changedFields,
        boolean readUntouchedRows) {

    public SnapshotSummary {
        FileErrors.require(totalRows >= 0 && totalFragments >= 0, "a snapshot has a negative total");
        changedFields = List.copyOf(changedFields);
    }
}
