package dev.varve.internal.commit.schema;

import dev.varve.VarveException;
import dev.varve.internal.config.ColumnNames;
import dev.varve.internal.config.ColumnPath;
import dev.varve.internal.config.ColumnPosition;
import dev.varve.internal.config.ColumnRoles;
import dev.varve.internal.config.KeyProperties;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.TypeNames;
import dev.varve.internal.types.TypeWidening;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Changes a table's definition in ways that leave its stored files valid. Changes apply in the order of the calls.
 * Paths ignore letter case, and go through {@code element}, {@code key} and {@code value}.
 */
public final class DefinitionEditor {
    private static final String REWRITE = "Write the table anew with CREATE OR REPLACE TABLE ... AS SELECT.";

    private final TableDefinition base;
    private final FieldIds ids;
    private final List<CheckConstraint> constraints;
    private List<Field> columns;
    private BoundPartitionTerms partitioning;
    private Map<String, String> properties;
    private @Nullable Integer defaultEventTime;

    /** False while the key's properties can only be a user's own, stored by a release that gave them no meaning. */
    private boolean readsKeyProperties;

    private DefinitionEditor(TableDefinition base) {
        this.base = base;
        readsKeyProperties = base.uniqueKey() != null;
        ids = new FieldIds(base.counters().lastFieldId());
        columns = base.structure().schema().fields();
        partitioning = new BoundPartitionTerms(base.structure().spec().fields());
        properties = new HashMap<>(base.properties());
        constraints = new ArrayList<>(base.constraints());
        defaultEventTime = base.structure().timeColumns().event();
    }

    public static DefinitionEditor of(TableDefinition definition) {
        return new DefinitionEditor(definition);
    }

    /** Adds a column, or with a {@code parentPath} a struct member. Its ids are assigned afresh. */
    public DefinitionEditor addColumn(List<String> parentPath, Field column, ColumnPosition position) {
        ColumnPath parent = ColumnPath.of(columns, parentPath);
        String name = ColumnNames.quote(column.name());
        if (!parent.isStruct()) {
            throw parent.refusal(
                    "add " + name + " to",
                    "it is of type " + TypeNames.of(parent.field().type()),
                    "Name a struct; one within an array or a map is reached through element or value.");
        }
        requireOutsideMapKey(parent, "add " + name + " to");
        if (column.required()) {
            throw VarveException.of(
                    "VARVE_INVALID_SCHEMA_CHANGE",
                    "Cannot add " + name + " as NOT NULL: earlier rows have no value for it.",
                    "Add it without NOT NULL.");
        }
        return setColumns(parent.withChild(parent.children(), ids.assign(column), position));
    }

    public DefinitionEditor dropColumn(List<String> path, boolean ifExists) {
        if (ifExists && ColumnPath.walk(columns, path).steps().size() < path.size()) {
            return this;
        }
        ColumnPath target = member(path, "drop");
        requireOutsideMapKey(target, "drop");
        requireNoRole(target);
        if (target.siblings().isEmpty()) {
            throw path.size() == 1
                    ? target.refusal("drop", "it is the table's last column", "Drop the table instead.")
                    : target.refusal("drop", "it is its struct's last member", "Drop the whole column instead.");
        }
        return setColumns(target.parent().withChildren(target.siblings()));
    }

    /** Renames a column or a struct member, also in the properties that name it. */
    public DefinitionEditor renameColumn(List<String> path, String newName) {
        ColumnPath target = member(path, "rename");
        Field old = target.field();
        ColumnRoles roles = roles();
        Optional<UniqueKey> key = key().filter(declared -> declared.columns().contains(old.id()));
        setColumns(target.with(
                new Field(old.id(), newName, old.type(), old.required(), old.comment(), old.annotations())));
        properties = roles.afterRename(properties, old, columns);
        key.ifPresent(
                declared -> properties = KeyProperties.withNamesFrom(new Schema(0, columns), declared, properties));
        return this;
    }

    public DefinitionEditor moveColumn(List<String> path, ColumnPosition position) {
        ColumnPath target = member(path, "move");
        if (position instanceof ColumnPosition.After after
                && after.sibling().equalsIgnoreCase(target.field().name())) {
            return this;
        }
        return setColumns(target.parent().withChild(target.siblings(), target.field(), position));
    }

    public DefinitionEditor widen(List<String> path, Type type) {
        ColumnPath target = ColumnPath.of(columns, path);
        Field old = target.field();
        if (old.type().equals(type)) {
            return this;
        }
        if (old.type().kind() == Type.Kind.VOID) {
            // Give the field a new id. Existing files hold only NULL under the old id, and readers return NULL for an
            // id that a file lacks.
            return setColumns(target.with(
                    ids.assign(new Field(0, old.name(), type, target.isMapKey(), old.comment(), old.annotations()))));
        }
        String action = "change the type of";
        requireOutsideMapKey(target, action);
        if (!TypeWidening.allows(old.type(), type)) {
            throw target.refusal(
                    action, TypeNames.of(type) + " is no widening of " + TypeNames.of(old.type()), TypeWidening.RULES);
        }
        if (type.scale() != old.type().scale() && isOrWasPartitionSource(old.id())) {
            throw target.refusal(
                    action,
                    "rows are partitioned by it, and another scale would put equal values in different partitions",
                    "Keep the scale at " + old.type().scale() + ".");
        }
        return setColumns(target.with(old.withType(type)));
    }

    /** Makes a field optional. Making an optional field required is refused, because stored rows may hold NULL. */
    public DefinitionEditor setRequired(List<String> path, boolean required) {
        ColumnPath target = ColumnPath.of(columns, path);
        Field old = target.field();
        if (required && !old.required()) {
            throw target.refusal("set NOT NULL on", "stored rows may hold NULL there", REWRITE);
        }
        if (!required && target.isMapKey()) {
            throw target.refusal("allow NULL in", "it is a map's key", "Leave the key NOT NULL.");
        }
        return setColumns(
                target.with(new Field(old.id(), old.name(), old.type(), required, old.comment(), old.annotations())));
    }

    public DefinitionEditor setComment(List<String> path, @Nullable String comment) {
        ColumnPath target = ColumnPath.of(columns, path);
        Field old = target.field();
        return setColumns(
                target.with(new Field(old.id(), old.name(), old.type(), old.required(), comment, old.annotations())));
    }

    /**
     * Adds the columns and members of {@code incoming} that the table lacks, and widens the types that are too narrow
     * for it.
     */
    public DefinitionEditor merge(List<Field> incoming) {
        SchemaRules.check(incoming);
        SchemaMerge.apply(this, List.of(), columns, incoming);
        return this;
    }

    public DefinitionEditor setProperty(String name, String value) {
        properties.putAll(TableProperties.canonical(Map.of(name, value), columns));
        readsKeyProperties |= KeyProperties.NAMES.contains(TableProperties.canonicalName(name, columns));
        return this;
    }

    /** Removes a property, or the constraint that the name stands for. */
    public DefinitionEditor removeProperty(String name) {
        TableProperties.constraintName(name).ifPresent(constraint -> dropConstraint(constraint, true));
        String key = properties.containsKey(name) ? name : TableProperties.canonicalName(name, columns);
        if (properties.remove(key) != null && key.equals(TableProperties.EVENT_TIME_COLUMN)) {
            defaultEventTime = partitioning.timeSource();
        } else if (key.equals(TableProperties.UNIQUE_KEY)) {
            properties.keySet().removeAll(KeyProperties.NAMES);
        }
        return this;
    }

    /** The columns after the changes so far. */
    public List<Field> columns() {
        return columns;
    }

    /** Finds a constraint by its name, in any letter case. */
    public Optional<CheckConstraint> constraint(String name) {
        return constraints.stream()
                .filter(constraint -> constraint.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** Adds a constraint on the current {@link #columns}. It does not look at any row. */
    public DefinitionEditor addConstraint(CheckConstraint constraint) {
        constraint(constraint.name()).ifPresent(existing -> {
            throw VarveException.of(
                    "VARVE_INVALID_CONSTRAINT",
                    "Cannot add the constraint " + constraint + ": the table has " + existing + " already.",
                    "Choose another name, or drop that constraint first.");
        });
        constraints.add(constraint);
        return this;
    }

    public DefinitionEditor dropConstraint(String name, boolean ifExists) {
        if (!constraints.removeIf(constraint -> constraint.name().equalsIgnoreCase(name)) && !ifExists) {
            throw VarveException.of(
                    "VARVE_INVALID_CONSTRAINT",
                    "Cannot drop the constraint " + name + ": the table's constraints are "
                            + constraints.stream().map(CheckConstraint::name).toList() + ".",
                    "Name one of them, or add IF EXISTS.");
        }
        return this;
    }

    /**
     * Sets the partitioning of future writes. If the table has no event time and has never held rows, the first time
     * term supplies the event-time column. A table that has held rows gets none, because its fragments record no
     * event-time range.
     */
    public DefinitionEditor setPartitioning(List<PartitionTerm> terms) {
        partitioning = BoundPartitionTerms.resolve(columns, terms);
        if (defaultEventTime == null && base.counters().nextFragmentId() == 0) {
            defaultEventTime = partitioning.timeSource();
        }
        return this;
    }

    /** The changed definition, which equals the original if nothing changed. */
    public TableDefinition build() {
        return new DefinitionDraft(
                        columns,
                        ids.last(),
                        partitioning,
                        properties,
                        constraints,
                        key().orElse(null),
                        defaultEventTime)
                .applyTo(base);
    }

    private ColumnRoles roles() {
        return ColumnRoles.resolve(columns, properties, defaultEventTime);
    }

    private Optional<UniqueKey> key() {
        return readsKeyProperties ? KeyProperties.read(columns, partitioning.fields(), properties) : Optional.empty();
    }

    private DefinitionEditor setColumns(List<Field> changed) {
        SchemaRules.check(changed);
        constraints.forEach(constraint -> ConstrainedFields.requireUnchanged(constraint, columns, changed));
        columns = changed;
        return this;
    }

    private ColumnPath member(List<String> path, String action) {
        ColumnPath target = ColumnPath.of(columns, path);
        if (!target.parent().isStruct()) {
            throw target.refusal(action, "it is a fixed part of an array or a map", "Name a column or a member.");
        }
        return target;
    }

    private boolean isOrWasPartitionSource(int id) {
        return partitioning.uses(id)
                || base.structure().specs().stream().anyMatch(spec -> new BoundPartitionTerms(spec.fields()).uses(id));
    }

    private void requireNoRole(ColumnPath target) {
        ColumnRoles roles = roles();
        int id = target.field().id();
        if (roles.timeColumns().fieldIds().contains(id)) {
            throw target.refusal(
                    "drop", "it is one of the table's time columns, which are fixed once it holds rows", REWRITE);
        }
        if (partitioning.uses(id)) {
            throw target.refusal(
                    "drop", "the table is partitioned by it", "First call set_partitioning without the column.");
        }
        if (roles.sortOrder().contains(id)) {
            throw target.refusal("drop", "the table is sorted by it", leaveOutOf(TableProperties.SORT_ORDER));
        }
        key().filter(declared -> declared.columns().contains(id)).ifPresent(declared -> {
            String property =
                    declared.fields().contains(id) ? TableProperties.UNIQUE_KEY : TableProperties.SEQUENCE_COLUMN;
            throw target.refusal("drop", "the table's unique key uses it", leaveOutOf(property));
        });
        if (target.field().tree().map(Field::id).anyMatch(roles.searched()::contains)) {
            throw target.refusal("drop", "it has a search index", leaveOutOf(TableProperties.SEARCH_COLUMNS));
        }
        if (target.field().tree().map(Field::id).anyMatch(roles.bloomFilters()::contains)) {
            throw target.refusal("drop", "it has a bloom filter", leaveOutOf(TableProperties.BLOOM_FILTER_COLUMNS));
        }
    }

    private static String leaveOutOf(String property) {
        return "First take it out of '" + property + "' with ALTER TABLE ... SET TBLPROPERTIES.";
    }

    private static void requireOutsideMapKey(ColumnPath path, String action) {
        if (path.isWithinMapKey()) {
            throw path.refusal(action, "a map's key cannot change", REWRITE);
        }
    }
}
