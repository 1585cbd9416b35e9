package dev.varve.internal.commit.operations;

import dev.varve.VarveException;
import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Changes the definition, which all branches share, and gives main a snapshot with the same rows.
 *
 * @param definition the base version's definition with the changes applied. Only the properties and constraints that
 *     differ from the base are set or removed, so concurrent changes to others survive. The caller must have checked the
 *     rows of the base version's branches against any new constraint or key.
 */
public record AlterTable(TableDefinition definition) implements Operation {
    @Override
    public List<VersionPrecondition> preconditions(TableVersion base, String ref) {
        // The schema, the partition spec and the sort order depend on each other. A change to any of them therefore
        // requires that no other commit has changed any of them. So does a new constraint or key, which names columns.
        return changesStructure(base) || addsRule(base) ? VersionPrecondition.sameStructure(base) : List.of();
    }

    @Override
    public void applyTo(VersionBuilder next) {
        TableVersion head = next.head();
        TableStructure structure = head.structure();
        if (changesStructure(next.base())) {
            DefinitionCheck.checkNoIdWasTaken(next);
            DefinitionCheck.checkNoRuleWasAdded(next);
            structure = definition.structure();
        }
        if (addsRule(next.base())) {
            DefinitionCheck.checkNoRuleWasAdded(next);
        }
        if (needsRowCheck(next.base())) {
            DefinitionCheck.checkNoBranchHasOtherRows(next);
        }
        if (!structure.timeColumns().equals(head.structure().timeColumns())) {
            requireNoRows(next);
            next.beginGeneration();
        }
        next.define(new TableDefinition(
                structure,
                properties(next.base().properties(), head.properties()),
                constraints(next.base().definition(), head.definition()),
                Objects.equals(definition.uniqueKey(), next.base().definition().uniqueKey())
                        ? head.definition().uniqueKey()
                        : definition.uniqueKey(),
                definition.counters()));
        DefinitionCheck.checkCombination(next);
        next.advanceTo(TableVersion.MAIN, OperationKind.ALTER, head.main(), head.transactions());
    }

    private boolean changesStructure(TableVersion base) {
        return !definition.structure().equals(base.structure());
    }

    private boolean addsRule(TableVersion base) {
        return definition.hasRuleMissingFrom(base.definition());
    }

    private boolean needsRowCheck(TableVersion base) {
        return !definition.constraintsMissingFrom(base.definition()).isEmpty()
                || definition.keyNotKeptBy(base.definition()).isPresent();
    }

    private List<CheckConstraint> constraints(TableDefinition read, TableDefinition current) {
        List<CheckConstraint> merged = new ArrayList<>(current.constraints());
        merged.removeAll(read.constraintsMissingFrom(definition));
        merged.addAll(definition.constraintsMissingFrom(read));
        return merged;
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
        next.head().currentBranches().forEach((name, snapshot) -> {
            if (snapshot.summary().totalRows() > 0) {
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
