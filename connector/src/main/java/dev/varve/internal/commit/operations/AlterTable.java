package dev.varve.internal.commit.operations;

import dev.varve.VarveException;
import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Changes the definition, which all branches share, and gives main a snapshot with the same rows.
 *
 * @param definition the base version's definition with the changes applied. Only the properties that differ from the
 *     base are set or removed, so concurrent changes to other properties survive.
 */
public record AlterTable(TableDefinition definition) implements Operation {
    @Override
    public List<VersionPrecondition> preconditions(TableVersion base, String ref) {
        // The schema, the partition spec and the sort order depend on each other. A change to any of them therefore
        // requires that no other commit has changed any of them.
        return changesStructure(base) ? VersionPrecondition.sameStructure(base) : List.of();
    }

    @Override
    public void applyTo(VersionBuilder next) {
        TableVersion head = next.head();
        TableStructure structure = head.structure();
        if (changesStructure(next.base())) {
            DefinitionCheck.checkNoIdWasTaken(next);
            structure = definition.structure();
        }
        if (!structure.timeColumns().equals(head.structure().timeColumns())) {
            requireNoRows(next);
            next.beginGeneration();
        }
        next.define(structure, properties(next.base().properties(), head.properties()), definition.counters());
        DefinitionCheck.checkCombination(next);
        next.advanceTo(TableVersion.MAIN, OperationKind.ALTER, head.main(), head.transactions());
    }

    private boolean changesStructure(TableVersion base) {
        return !definition.structure().equals(base.structure());
    }

    private Map<String, String> properties(Map<String, String> read, Map<String, String> current) {
        Map<String, String> merged = new HashMap<>(current);
        read.keySet().stream()
                .filter(key -> !definition.properties().containsKey(key))
                .forEach(merged::remove);
        definition.properties().forEach((key, value) -> {
            if (!value.equals(read.get(key))) {
                merged.put(key, value);
            }
        });
        return merged;
    }

    private static void requireNoRows(VersionBuilder next) {
        next.head().refs().forEach((name, ref) -> {
            if (ref.kind() == Ref.Kind.BRANCH
                    && next.head().fits(ref.snapshot())
                    && ref.snapshot().summary().totalRows() > 0) {
                throw VarveException.of(
                        "VARVE_TIME_COLUMNS_FIXED",
                        "Cannot change the time columns of "
                                + next.store().paths().root() + ": the branch '" + name
                                + "' has rows, whose recorded time ranges come from the present ones.",
                        "Copy the rows to a new table with the time columns that you want, or use CREATE OR REPLACE TABLE ... AS SELECT.");
            }
        });
    }
}
