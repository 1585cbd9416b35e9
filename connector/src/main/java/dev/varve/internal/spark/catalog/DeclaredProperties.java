package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.config.OptionNames;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.table.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
                        || key.equals(TableCatalog.PROP_LOCATION) || key.equals(TableCatalog.PROP_EXTERNAL));
        return own;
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
            return TableChanges.edit(spark, newest, editor -> asked.forEach(editor::setProperty));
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
        properties.forEach(editor::setProperty);
        if (!partitioning.isEmpty()) {
            editor.setPartitioning(partitioning);
        }
        TableDefinition asked = editor.build();
        if (!asked.structure().equals(definition.structure())
                || !asked.properties().equals(definition.properties())) {
            throw VarveException.of(
                    "VARVE_DEFINITION_MISMATCH",
                    "Cannot use " + table.name() + " with the partitioning " + partitioning + " and the properties "
                            + properties + ": the table has others.",
                    "Leave them out, alter the table, or replace it, for a path with mode(\"overwrite\") and overwriteSchema.");
        }
    }

    static VarveException locationRefused(String table) {
        return VarveException.of(
                "VARVE_UNSUPPORTED_STATEMENT",
                "Cannot give " + table + " another LOCATION: its files would not move.",
                "Leave LOCATION out. To point the name at another table, call unregister_table and then register_table.");
    }
}
