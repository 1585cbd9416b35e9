package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.SortSpec;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.types.Schema;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Commits a new snapshot with the rows and transactions of an earlier one. The table's definition does not change,
 * unless the snapshot is of an earlier generation. In that case its definition is restored too. Otherwise
 * the caller must have checked the snapshot's rows against the constraints of the base version.
 */
public record Rollback(long snapshotId) implements Operation {
    /** Fails if the branch has moved, so that the rollback discards only commits that the caller could see. */
    @Override
    public List<VersionPrecondition> preconditions(TableVersion base, String ref) {
        return List.of(VersionPrecondition.sameRef(base, ref));
    }

    @Override
    public void applyTo(VersionBuilder next) {
        String branch = next.context().ref();
        Snapshot target = KeptSnapshots.find(next, snapshotId);
        if (!Objects.equals(target.manifestList(), next.branch(branch).manifestList())) {
            next.checkRowsMayChange("roll back");
            DefinitionCheck.checkNoRuleWasAdded(next);
        }
        if (target.generation() != next.head().generation()) {
            if (!branch.equals(TableVersion.MAIN)) {
                throw next.notOnMain("rolled back to an earlier definition");
            }
            restore(next, next.store().read(snapshotId).definition());
        }
        next.advanceTo(branch, OperationKind.ROLLBACK, target, target.transactions());
    }

    /**
     * Restores an old definition. Its schema and sort order get new ids, higher than any in use, so that no id is given
     * out twice later.
     */
    private static void restore(VersionBuilder next, TableDefinition old) {
        TableStructure now = next.head().structure();
        Schema schema =
                new Schema(now.lastSchemaId() + 1, old.structure().schema().fields());
        SortSpec order = new SortSpec(
                now.sortOrders().stream().mapToInt(SortSpec::id).max().orElseThrow() + 1,
                old.structure().sortOrder().fields());
        TableStructure structure = new TableStructure(
                List.of(schema),
                schema.id(),
                now.specs(),
                old.structure().defaultSpecId(),
                Stream.concat(now.sortOrders().stream(), Stream.of(order)).toList(),
                order.id(),
                old.structure().timeColumns());
        next.define(old.with(structure));
        next.beginGeneration();
    }
}
