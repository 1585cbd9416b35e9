package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.catalyst.SessionCatalogs;
import dev.varve.internal.spark.catalyst.SparkVersions;
import dev.varve.internal.spark.catalyst.SqlText;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * What the {@code path} option names: a folder, or a table of a Varve catalog, as in {@code save("lake.db.t")}.
 *
 * @param options all the given options, plus the option {@code branch} if the name includes a branch
 * @param systemTable the last part of a name such as {@code lake.db.t.changes}
 */
public record TablePath(String name, TableStore store, Map<String, String> options, Optional<String> systemTable) {
    public static TablePath of(SparkSession spark, Map<String, String> options) {
        SparkVersions.requireSupported();
        String path = new CaseInsensitiveStringMap(options).getOrDefault("path", "");
        if (path.isBlank()) {
            throw VarveException.of(
                    "VARVE_NO_PATH",
                    "The varve format takes the folder of exactly one table, and was given none or several.",
                    "Pass one path to load or save, give CREATE TABLE a LOCATION, or name a catalog table with spark.table.");
        }
        TableStore store = Sessions.store(spark, path, options);
        TablePath folder = new TablePath(store.paths().root(), store, options, Optional.empty());
        List<String> parts = path.contains("/") ? List.of() : SqlText.tableNameOrEmpty(spark, path);
        if (parts.size() < 2 || store.exists()) {
            return folder;
        }
        Optional<CatalogPlugin> namedCatalog = SessionCatalogs.namedIn(spark, parts);
        if (namedCatalog.isEmpty()) {
            return SessionCatalogs.current(spark) instanceof RegistryCatalog current
                    ? existingIn(current, parts, options).orElse(folder)
                    : folder;
        } else if (namedCatalog.get() instanceof RegistryCatalog catalog) {
            List<String> names = parts.subList(1, parts.size());
            return existingIn(catalog, names, options)
                    .orElseGet(() ->
                            new TablePath(catalog.display(names), catalog.vacancy(names), options, Optional.empty()));
        }
        throw VarveException.of(
                "VARVE_NOT_A_TABLE",
                path + " names a table in " + parts.get(0) + ", which is not a Varve catalog.",
                "Use spark.table or saveAsTable. For a folder of that name, write ./" + path + ".");
    }

    TableState latest() {
        return TableState.latest(name, store);
    }

    /** As {@link #latest}, by {@link TableStore#glanceAtLatest}. */
    TableState glanceAtLatest() {
        return new TableState(name, store, store.glanceAtLatest().orElseGet(store::latest), TableVersion.MAIN, false);
    }

    private static Optional<TablePath> existingIn(
            RegistryCatalog catalog, List<String> names, Map<String, String> options) {
        return catalog.lookUp(names)
                .map(found -> new TablePath(
                        found.table().name(), found.table().store(), found.addOptionsTo(options), found.systemTable()));
    }
}
