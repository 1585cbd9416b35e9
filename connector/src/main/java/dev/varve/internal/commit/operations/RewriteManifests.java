package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.SnapshotBuilder;
import dev.varve.internal.commit.StagedManifests;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.metadata.OperationKind;

/**
 * Folds every change into its fragment's entry, and regroups the entries by time into as few manifests as will hold
 * them.
 *
 * @param forgetEmptyPartitions whether to drop the removal entries and empty entries of partitions that have no
 *     fragment, which erases those partition values from the manifests. The remaining removal entries then take the
 *     time ranges of their partition's fragments instead of those of the removed rows.
 */
public record RewriteManifests(boolean forgetEmptyPartitions) implements Operation {
    /** The most entries that one manifest takes. */
    public static final int MAX_ENTRIES = StagedManifests.MAX_ENTRIES;

    @Override
    public void applyTo(VersionBuilder next) {
        SnapshotBuilder builder = SnapshotBuilder.ofBranch(next);
        builder.manifests().includeAll(forgetEmptyPartitions);
        builder.finishMaintenance(OperationKind.REWRITE_MANIFESTS);
    }
}
