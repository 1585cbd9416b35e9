package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.SnapshotBuilder;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import dev.varve.internal.table.ScanScope;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Gives main a new definition and new rows at once. The table keeps its UUID, history and other refs.
 *
 * @param definition the new definition. Its ids continue from the base's counters, and it keeps the base's partition
 *     specs.
 */
public record ReplaceTable(TableDefinition definition, List<NewFragment> added) implements Operation {
    @Override
    public List<VersionPrecondition> preconditions(TableVersion base, String ref) {
        return VersionPrecondition.sameStructure(base);
    }

    /**
     * Conflicts with any commit that added rows meanwhile, as an overwrite of the whole table does. Otherwise those
     * rows would be lost.
     */
    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(
                Footprint.ofStatement(new ReadSet(ScanScope.ALL, Set.of(), Set.of(), true), List.of(), List.of()));
    }

    @Override
    public void applyTo(VersionBuilder next) {
        if (!next.context().ref().equals(TableVersion.MAIN)) {
            throw next.notOnMain("replaced");
        }
        DefinitionCheck.checkNoIdWasTaken(next);
        next.define(definition);
        next.beginGeneration();
        SnapshotBuilder builder = SnapshotBuilder.ofEmptyMain(next, next.head().main());
        builder.add(added, Stamp.inherited(null));
        builder.finishWrite(OperationKind.REPLACE);
    }
}
