package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.ConflictErrors;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.table.SchemaChange;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Commits a write together with the schema change that its rows need. */
public record WithSchemaChange(SchemaChange change, Operation write) implements Operation {
    @Override
    public List<VersionPrecondition> preconditions(TableVersion base, String ref) {
        return write.preconditions(base, ref);
    }

    @Override
    public Optional<Footprint> footprint() {
        return write.footprint();
    }

    @Override
    public Operation relocated(UnaryOperator<Relocator.Changes> relocate) {
        return new WithSchemaChange(change, write.relocated(relocate));
    }

    @Override
    public void applyTo(VersionBuilder next) {
        changeSchema(next);
        write.applyTo(next);
    }

    private void changeSchema(VersionBuilder next) {
        TableVersion head = next.head();
        TableDefinition after = change.after();
        // Concurrent writers often add the same new column, and give it the same id. If another writer has already made
        // this change, there is nothing to do.
        if (head.structure().schema().fields().equals(after.structure().schema().fields())) {
            return;
        }
        if (structureChanged(head)) {
            throw ConflictErrors.withFirstVersion(
                    next.store(),
                    next.base(),
                    head,
                    this::structureChanged,
                    "changed the schema, the partitioning or the sort order");
        }
        DefinitionCheck.checkNoRuleWasAdded(next);
        next.define(head.definition().with(after.structure()).with(after.counters()));
        DefinitionCheck.checkCombination(next);
    }

    private boolean structureChanged(TableVersion version) {
        return !ids(version.structure()).equals(ids(change.before().structure()));
    }

    private static List<Integer> ids(TableStructure structure) {
        return List.of(
                structure.currentSchemaId(),
                structure.lastSchemaId(),
                structure.defaultSpecId(),
                structure.specs().size(),
                structure.defaultSortOrderId(),
                structure.sortOrders().size());
    }
}
