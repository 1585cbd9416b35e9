package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.config.OptionNames;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.spark.catalyst.SparkCaller;
import dev.varve.internal.spark.catalyst.statements.ConstraintConditions;
import dev.varve.internal.table.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/** Separates a table's own properties from what Spark passes along with them. */
public final class DeclaredProperties {
    public static final String PROVIDER = "varve";

    private DeclaredProperties() {}

    /** Returns the table's own properties among those that Spark passes for a {@code CREATE TABLE}. */
    public static Map<String, String> ofStatement(String table, Map<String, String> given) {
        // Spark fills in its default source when the statement names none.
        String provider = given.getOrDefault(TableCatalog.PROP_PROVIDER, PROVIDER);
        if (!provider.equalsIgnoreCase(PROVIDER) && !provider.equalsIgnoreCase(SessionInternals.defaultFormat())) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "Cannot create " + table + " USING " + provider + ": this catalog holds only Varve tables.",
                    "Write USING varve, or use another catalog.");
        }

        given.keySet().stream()
                .filter(key -> key.startsWith(TableCatalog.OPTION_PREFIX))
                .flatMap(key -> OptionNames.ours(key.substring(TableCatalog.OPTION_PREFIX.length())).stream())
                .findFirst()
                .ifPresent(option -> {
                    throw VarveException.of(
                            "VARVE_UNSUPPORTED_OPTION",
                            "Cannot store the option '" + option + "' with " + table
                                    + ": a Varve catalog keeps only table properties.",
                            "Give it to each read or write, or create a view.");
                });
        Map<String, String> own = new HashMap<>(given);
        own.keySet()
                .removeIf(key -> key.startsWith(TableCatalog.OPTION_PREFIX)
                        || key.equals(TableCatalog.PROP_PROVIDER)
                        || key.equals(TableCatalog.PROP_LOCATION)
                        || key.equals(TableCatalog.PROP_EXTERNAL));
        return own;
    }

    /** The properties that Spark shows: the stored ones, and those that follow from the rest of the definition. */
    static Map<String, String> shown(TableDefinition definition) {
        Map<String, String> shown = toCreateAgain(definition);
        if (!SparkCaller.isShowingCreateTable()) {
            TableProperties.implied(definition.structure()).forEach(shown::putIfAbsent);
        }
        if (!SparkConstraints.HAVE_SYNTAX) {
            definition
                    .constraints()
                    .forEach(each -> shown.put(TableProperties.CHECK_CONSTRAINT + each.name(), each.condition()));
        }
        return shown;
    }

    /** The properties that a new table needs to be like this one. An earlier partitioning may have implied the event time. */
    static Map<String, String> toCreateAgain(TableDefinition definition) {
        Map<String, String> properties = new TreeMap<>(definition.properties());
        TableStructure structure = definition.structure();
        Optional<Integer> ofPartitioning = structure.spec().fields().stream()
                .filter(field -> field.kind().isTime())
                .map(PartitionField::sourceId)
                .findFirst();
        String event = TableProperties.implied(structure).get(TableProperties.EVENT_TIME_COLUMN);
        if (event != null
                && !ofPartitioning.equals(
                        Optional.ofNullable(structure.timeColumns().event()))) {
            properties.putIfAbsent(TableProperties.EVENT_TIME_COLUMN, event);
        }
        return properties;
    }

    /** Combines the properties that a statement gives in two ways. Fails if they disagree. */
    static Map<String, String> merge(Map<String, String> first, Map<String, String> second) {
        Map<String, String> all = new HashMap<>(first);
        second.forEach((name, value) -> all.merge(name, value, (one, other) -> {
            if (!one.equals(other)) {
                throw VarveException.of(
                        TableProperties.INVALID,
                        TableProperties.subject(name) + " is given twice, as '" + one + "' and as '" + other + "'.",
                        "Give it once.");
            }
            return one;
        }));
        return all;
    }

    /** Sets a property, or the constraint that it stands for. A constraint that has this condition already is left as it is. */
    static void set(SparkSession spark, DefinitionEditor editor, String property, String value) {
        String name = TableProperties.constraintName(property).orElse(null);
        if (name == null) {
            editor.setProperty(property, value);
        } else if (editor.constraint(name)
                .filter(known -> known.condition().equals(value))
                .isEmpty()) {
            addConstraint(spark, editor.dropConstraint(name, true), name, value);
        }
    }

    static void addConstraint(SparkSession spark, DefinitionEditor editor, String name, String condition) {
        editor.addConstraint(ConstraintConditions.define(spark, editor.columns(), name, condition));
    }

    /** The table properties among the options of a write. */
    public static Map<String, String> ofOptions(Map<String, String> options) {
        Map<String, String> own = new HashMap<>(options);
        own.entrySet().removeIf(option -> option.getValue() == null || !TableProperties.isKnown(option.getKey()));
        return own;
    }

    /**
     * Applies the table properties among the options of a write, and returns the resulting table.
     *
     * <p>For {@code toTable}, and for {@code saveAsTable} in the session catalog, Spark creates the table without these
     * properties and then writes to it. So they are set on a table that is still empty and at its first version. Any
     * other table must already have them.
     */
    static TableState apply(SparkSession spark, TableState table, Map<String, String> options) {
        Map<String, String> asked = ofOptions(options);
        if (asked.isEmpty()) {
            return table;
        }
        TableState newest = table.schemaChange() == null && table.version().version() == 0 ? table.refreshed() : table;
        if (newest.version().version() == 0 && newest.snapshot().summary().totalRows() == 0) {
            return TableChanges.edit(
                    spark, newest, editor -> asked.forEach((name, value) -> set(spark, editor, name, value)));
        }
        requireSame(newest, asked, List.of());
        return newest.schema().equals(table.schema()) ? newest : table;
    }

    /**
     * Fails unless the table already has these properties and this partitioning. A job may repeat the settings that it
     * created the table with, but different settings would be silently ignored.
     */
    static void requireSame(TableState table, Map<String, String> properties, List<PartitionTerm> partitioning) {
        TableDefinition definition = table.definition();
        DefinitionEditor editor = DefinitionEditor.of(definition);
        properties.forEach((name, value) -> set(SparkSession.active(), editor, name, value));
        if (!partitioning.isEmpty()) {
            editor.setPartitioning(partitioning);
        }
        TableDefinition asked = editor.build();
        if (!meaning(asked).equals(meaning(definition))) {
            throw VarveException.of(
                    "VARVE_DEFINITION_MISMATCH",
                    "Cannot use " + table.name() + " with the partitioning " + partitioning + " and the properties "
                            + properties + ": the table has others.",
                    "Leave them out, or alter or replace the table first. To replace it by its path, write with mode(\"overwrite\") and overwriteSchema.");
        }
    }

    /** Leaves out the properties that only spell out what the structure holds, so that it does not matter how they were written. */
    private static TableDefinition meaning(TableDefinition definition) {
        Map<String, String> properties = new HashMap<>(definition.properties());
        properties
                .keySet()
                .removeAll(Set.of(
                        TableProperties.EVENT_TIME_COLUMN, TableProperties.SORT_ORDER, TableProperties.SORTED_BUCKETS));
        return definition.withProperties(properties);
    }

    static VarveException locationRefused(String table) {
        return VarveException.of(
                "VARVE_UNSUPPORTED_STATEMENT",
                "Cannot give " + table + " another LOCATION: its files would not move.",
                "Leave LOCATION out. To point the name at another table, call unregister_table and then register_table.");
    }
}
