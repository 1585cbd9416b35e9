package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.RowCounts;
import dev.varve.internal.commit.SnapshotBuilder;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.RowChange;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The result of an {@code UPDATE}, {@code DELETE} or {@code MERGE}, or of an insert into a table with a unique key.
 *
 * @param operation one of those three, or an append if it changes no stored row
 * @param added the inserted and the moved rows
 * @param changes several may name one fragment
 * @param removed fragments that are deleted whole, without having been read
 */
public record RowDelta(
        OperationKind operation,
        List<NewFragment> added,
        List<RowChange> changes,
        List<LiveFragment> removed,
        ReadSet read,
        RowCounts counts)
        implements Operation {

    public RowDelta {
        boolean onlyAppends = operation == OperationKind.APPEND
                && removed.isEmpty()
                && changes.stream().allMatch(each -> each.change().files().isEmpty());
        if (!onlyAppends
                && !Set.of(OperationKind.UPDATE, OperationKind.DELETE, OperationKind.MERGE)
                        .contains(operation)) {
            throw new IllegalArgumentException("'" + operation + "' is not update, delete or merge");
        }
    }

    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(Footprint.ofStatement(read, changes, removed));
    }

    @Override
    public Operation relocated(UnaryOperator<Relocator.Changes> relocate) {
        Relocator.Changes now = relocate.apply(new Relocator.Changes(changes, removed));
        return new RowDelta(operation, added, now.changed(), now.removed(), read, counts);
    }

    @Override
    public boolean writesOnlyManifests() {
        return true;
    }

    @Override
    public void applyTo(VersionBuilder next) {
        if (operation != OperationKind.DELETE) {
            DefinitionCheck.checkValuesFit(next);
        }
        Stamp stamp = Stamp.inherited(null);
        SnapshotBuilder builder = SnapshotBuilder.ofBranch(next);
        builder.change(changes, removed, stamp);
        builder.add(added, stamp);
        builder.finishWrite(operation, counts);
    }
}
