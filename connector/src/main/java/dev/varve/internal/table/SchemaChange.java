package dev.varve.internal.table;

import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.ConflictErrors;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.Requirement;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import java.util.List;
import java.util.Optional;

/**
 * Columns that a write adds or widens to fit its rows. They are committed with those rows, or not at all.
 *
 * @param before the definition that the change was worked out from
 */
public record SchemaChange(TableDefinition before, TableDefinition after) {
    /** The write, as one commit with this change. */
    public Operation with(Operation write) {
        return new WithWrite(this, write);
    }

    record WithWrite(SchemaChange change, Operation write) implements Operation {
        @Override
        public List<Requirement> requirements(TableVersion base, String ref) {
            return write.requirements(base, ref);
        }

        @Override
        public Optional<Footprint> footprint() {
            return write.footprint();
        }

        @Override
        public void applyTo(VersionBuilder next) {
            change.applyTo(next);
            write.applyTo(next);
        }
    }

    private void applyTo(VersionBuilder next) {
        TableVersion head = next.head();
        // Writers of one feed tend to meet a new column at the same time. They give it the same id.
        if (head.layout().schema().fields().equals(after.layout().schema().fields())) {
            return;
        }
        if (hasMoved(head)) {
            throw ConflictErrors.withFirst(
                    next.store(),
                    next.base(),
                    head,
                    this::hasMoved,
                    "changed the schema, the partitioning or the sort order");
        }
        next.define(after.layout(), head.properties(), after.counters());
        DefinitionCheck.checkCombination(next);
    }

    private boolean hasMoved(TableVersion version) {
        return !ids(version.layout()).equals(ids(before.layout()));
    }

    private static List<Integer> ids(TableStructure layout) {
        return List.of(
                layout.currentSchemaId(),
                layout.lastSchemaId(),
                layout.defaultSpecId(),
                layout.specs().size(),
                layout.defaultSortOrderId(),
                layout.sortOrders().size());
    }
}
