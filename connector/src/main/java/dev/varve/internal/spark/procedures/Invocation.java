package dev.varve.internal.spark.procedures;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalog.RegistryCatalog;
import dev.varve.internal.spark.catalyst.SessionCatalogs;
import dev.varve.internal.spark.catalyst.SqlText;
import dev.varve.internal.spark.registry.Registry;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** One call of a procedure. */
public record Invocation(SparkSession spark, RegistryCatalog catalog, Map<String, Object> arguments) {
    Optional<String> text(String name) {
        return Optional.ofNullable(arguments.get(name)).map(Object::toString);
    }

    /** A number, or a time in microseconds. */
    Optional<Long> number(String name) {
        return Optional.ofNullable((Long) arguments.get(name));
    }

    boolean flag(String name) {
        return Boolean.TRUE.equals(arguments.get(name));
    }

    TableState table() {
        return table(text("table").orElseThrow());
    }

    /** Finds a table of this catalog by its SQL name, in which the catalog may be left out. */
    TableState table(String text) {
        return catalog.find(names(text)).orElseThrow(() -> noSuchTable(text));
    }

    VarveException noSuchTable(String text) {
        return VarveException.of(
                "VARVE_NOT_A_TABLE",
                "The catalog " + catalog.name() + " has no Varve table " + text + ".",
                "Name it as 'namespace.table'.");
    }

    /** The parts of a table's name within this catalog, whether or not it exists. */
    List<String> names(String text) {
        List<String> parts = SqlText.tableName(spark, text);
        if (parts.size() == 1 && SessionCatalogs.current(spark).name().equals(catalog.name())) {
            parts = Registry.append(SessionCatalogs.currentNamespace(spark), parts.get(0));
        } else if (parts.size() > 1 && parts.get(0).equalsIgnoreCase(catalog.name())) {
            parts = parts.subList(1, parts.size());
        }
        return parts;
    }

    /** The catalog that the name of a call's table or namespace starts with, or else the session's current one. */
    public static RegistryCatalog catalogOf(SparkSession spark, Map<String, Object> arguments) {
        Object name = arguments.getOrDefault("table", arguments.get("namespace"));
        if (name == null) {
            return new RegistryCatalog();
        }
        List<String> parts = SqlText.tableName(spark, name.toString());
        // A namespace's name may consist of the catalog alone.
        List<String> ofTable = arguments.containsKey("table") ? parts : Registry.append(parts, "");
        if (SessionCatalogs.namedIn(spark, ofTable).orElseGet(() -> SessionCatalogs.current(spark))
                instanceof RegistryCatalog catalog) {
            return catalog;
        }
        throw VarveException.of(
                "VARVE_NOT_A_TABLE",
                name + " is not in a Varve catalog.",
                "Name it as catalog.namespace.table, and set spark.sql.catalog.<catalog> to dev.varve.spark.VarveCatalog.");
    }
}
