package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.SnapshotBuilder;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import java.util.List;

/**
 * Adds fragments. It never conflicts with another commit's changes to rows, unless it is wrapped in
 * {@link WithExtraReads}.
 */
public record Append(List<NewFragment> added) implements Operation {

    @Override
    public boolean writesOnlyManifests() {
        return true;
    }

    @Override
    public void applyTo(VersionBuilder next) {
        DefinitionCheck.checkValuesFit(next);
        SnapshotBuilder builder = SnapshotBuilder.ofBranch(next);
        builder.add(added, Stamp.inherited(null));
        builder.finishWrite(OperationKind.APPEND);
    }
}
