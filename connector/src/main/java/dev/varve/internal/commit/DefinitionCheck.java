package dev.varve.internal.commit;

import dev.varve.VarveException;
import dev.varve.internal.commit.conflicts.ConflictErrors;
import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Checks that a statement's work is still valid if another commit has changed the table's definition.
 *
 *
 * <p>Most changes do no harm. Files refer to fields by id, and types only widen. A fragment keeps its own partition
 * spec and sort certificate, so a row that was updated in place need not move when the updated column becomes part of a
 * later spec or sort order.
 */
public final class DefinitionCheck {
    private DefinitionCheck() {}

    /** Fails if another commit made a field NOT NULL or added a constraint. The statement's values may break either. */
    public static void checkValuesFit(VersionBuilder next) {
        checkNoRuleWasAdded(next);
        Schema written = next.base().structure().schema();
        Function<TableVersion, Optional<Field>> newlyRequired =
                version -> version.structure().currentSchemaId() == written.id()
                        ? Optional.empty()
                        : findNewlyRequired(
                                written.fields(), version.structure().schema().fields());
        Optional<Field> field = newlyRequired.apply(next.head());
        if (field.isPresent()) {
            throw ConflictErrors.withFirstVersion(
                    next.store(),
                    next.base(),
                    next.head(),
                    version -> newlyRequired.apply(version).isPresent(),
                    "made `" + field.get().name() + "` NOT NULL");
        }
    }

    /** Fails if the newest version has a constraint or a key that the base lacks. A statement checks only those of its base. */
    public static void checkNoRuleWasAdded(VersionBuilder next) {
        checkNoRuleWasAdded(next.store(), next.base(), next.head());
    }

    public static void checkNoRuleWasAdded(TableStore store, TableVersion base, TableVersion head) {
        Predicate<TableVersion> hasRule = version -> version.definition().hasRuleMissingFrom(base.definition());
        if (hasRule.test(head)) {
            List<CheckConstraint> added = head.definition().constraintsMissingFrom(base.definition());
            throw ConflictErrors.withFirstVersion(
                    store,
                    base,
                    head,
                    hasRule,
                    added.isEmpty() ? "set or changed the unique key" : "added the constraint " + added.get(0));
        }
    }

    /** Fails if a branch may hold rows that no branch of the base held. A new constraint or key was checked only on those. */
    public static void checkNoBranchHasOtherRows(VersionBuilder next) {
        Collection<Snapshot> checked = next.base().currentBranches().values();
        Predicate<TableVersion> differs = version -> version.currentBranches().values().stream()
                .anyMatch(branch -> checked.stream().noneMatch(branch::hasSameManifests));
        if (differs.test(next.head())) {
            throw ConflictErrors.withFirstVersion(
                    next.store(),
                    next.base(),
                    next.head(),
                    differs,
                    "wrote rows that were not checked against the new constraint or key");
        }
    }

    /**
     * Fails if another commit added a schema, a partition spec or a sort order. Comparing the current ids is not
     * enough: a change that was undone again leaves them as they were, but has still used up an id.
     */
    public static void checkNoIdWasTaken(VersionBuilder next) {
        TableStructure read = next.base().structure();
        Predicate<TableVersion> differs = version -> version.structure().lastSchemaId() != read.lastSchemaId()
                || !version.structure().specs().equals(read.specs())
                || !version.structure().sortOrders().equals(read.sortOrders());
        if (differs.test(next.head())) {
            throw ConflictErrors.withFirstVersion(
                    next.store(),
                    next.base(),
                    next.head(),
                    differs,
                    "changed the schema, the partitioning or the sort order");
        }
    }

    /**
     * Fails if this change and another commit's change are invalid together. That can happen although each is valid
     * alone, because properties refer to columns.
     */
    public static void checkCombination(VersionBuilder next) {
        Predicate<TableVersion> differs =
                version -> !version.structure().equals(next.base().structure())
                        || !version.properties().equals(next.base().properties());
        if (differs.test(next.head()) && !isConsistent(next.definition())) {
            throw ConflictErrors.withFirstVersion(
                    next.store(),
                    next.base(),
                    next.head(),
                    differs,
                    "changed a column or a property that this change depends on");
        }
    }

    private static boolean isConsistent(TableDefinition definition) {
        try {
            TableDefinition rebuilt = DefinitionEditor.of(definition).build();
            return rebuilt.structure().equals(definition.structure())
                    && Objects.equals(rebuilt.uniqueKey(), definition.uniqueKey());
        } catch (VarveException e) {
            return false;
        }
    }

    private static Optional<Field> findNewlyRequired(List<Field> written, List<Field> current) {
        Map<Integer, Field> byId = written.stream().collect(Collectors.toMap(Field::id, field -> field));
        for (Field field : current) {
            Field old = byId.get(field.id());
            if (field.required() && (old == null || !old.required())) {
                return Optional.of(field);
            }
            Optional<Field> inner = old == null
                    ? Optional.empty()
                    : findNewlyRequired(old.type().children(), field.type().children());
            if (inner.isPresent()) {
                return inner;
            }
        }
        return Optional.empty();
    }
}
