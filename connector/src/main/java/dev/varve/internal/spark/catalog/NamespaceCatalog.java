package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.QueryLocal;
import dev.varve.internal.spark.catalyst.SparkVersions;
import dev.varve.internal.spark.catalyst.SqlText;
import dev.varve.internal.spark.registry.Registries;
import dev.varve.internal.spark.registry.Registry;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.session.PartitionFunctions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The part of the Spark catalog that manages namespaces. */
public class NamespaceCatalog extends PartitionFunctions implements SupportsNamespaces {
    private @Nullable Function<SparkSession, Registry> registry;

    /** Spark asks for a namespace's properties many times while it analyzes one statement. Empty if there is no such namespace. */
    private final QueryLocal<List<String>, Optional<Map<String, String>>> propertiesInQuery = new QueryLocal<>();

    @Override
    public void initialize(String catalogName, CaseInsensitiveStringMap options) {
        SparkVersions.requireSupported();
        super.initialize(catalogName, options);
        registry = choose(new Registries(catalogName, options));
    }

    @Override
    public String[][] listNamespaces() throws NoSuchNamespaceException {
        return listNamespaces(new String[0]);
    }

    @Override
    public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
        return requireNamespace(parent).namespacesIn(List.of(parent)).stream()
                .sorted()
                .map(name -> Registry.append(List.of(parent), name).toArray(String[]::new))
                .toArray(String[][]::new);
    }

    @Override
    public Map<String, String> loadNamespaceMetadata(String[] namespace) throws NoSuchNamespaceException {
        Map<List<String>, Optional<Map<String, String>>> known =
                propertiesInQuery.values().orElseGet(HashMap::new);
        return new TreeMap<>(
                known.computeIfAbsent(List.of(namespace), name -> registry().namespace(name))
                        .orElseThrow(() -> new NoSuchNamespaceException(namespace)));
    }

    @Override
    public void createNamespace(String[] namespace, Map<String, String> properties)
            throws NamespaceAlreadyExistsException {
        if (namespaceExists(namespace)) {
            throw new NamespaceAlreadyExistsException(namespace);
        }
        requireOutsideTables(registry(), List.of(namespace));
        save(namespace, properties);
    }

    @Override
    public void alterNamespace(String[] namespace, NamespaceChange... changes) throws NoSuchNamespaceException {
        Map<String, String> properties = loadNamespaceMetadata(namespace);
        for (NamespaceChange change : changes) {
            if (change instanceof NamespaceChange.SetProperty set) {
                properties.put(set.property(), set.value());
            } else {
                properties.remove(((NamespaceChange.RemoveProperty) change).property());
            }
        }
        save(namespace, properties);
    }

    @Override
    public boolean dropNamespace(String[] namespace, boolean cascade)
            throws NoSuchNamespaceException, NonEmptyNamespaceException {
        Registry names = requireNamespace(namespace);
        List<String> name = List.of(namespace);
        if (name.isEmpty()
                || (!cascade
                        && !(names.tablesIn(name).isEmpty()
                                && names.namespacesIn(name).isEmpty()))) {
            throw new NonEmptyNamespaceException(namespace);
        } else if (names.holdsOtherFormats(name)) {
            throw VarveException.of(
                    "VARVE_NAME_IN_USE",
                    "Cannot drop " + display(name)
                            + ": it also holds views or tables of other formats, which this catalog does not show.",
                    "Drop those through spark_catalog first.");
        }
        propertiesInQuery.values().ifPresent(Map::clear);
        dropContent(names, name);
        if (!names.removeNamespace(name)) {
            throw new NonEmptyNamespaceException(namespace);
        }
        return true;
    }

    public String display(List<String> name) {
        return Stream.concat(Stream.of(name()), name.stream())
                .map(SqlText::quoteIfNeeded)
                .collect(Collectors.joining("."));
    }

    /** Checks the catalog's options, and says how to open its registry. */
    protected Function<SparkSession, Registry> choose(Registries registries) {
        return registries.byType();
    }

    protected Registry registry() {
        return Objects.requireNonNull(registry).apply(SparkSession.active());
    }

    /** Returns the registry, or fails if it does not have this namespace. */
    protected Registry requireNamespace(String[] namespace) throws NoSuchNamespaceException {
        Registry names = registry();
        if (!names.isNamespace(List.of(namespace))) {
            throw new NoSuchNamespaceException(namespace);
        }
        return names;
    }

    void requireOutsideTables(Registry names, List<String> namespace) {
        for (int length = 1; length <= namespace.size(); length++) {
            if (names.entry(namespace.subList(0, length)).isPresent()) {
                throw VarveException.of(
                        "VARVE_LOCATION_IN_USE",
                        "Cannot use " + display(namespace) + " as a namespace: " + display(namespace.subList(0, length))
                                + " is a table.",
                        "Choose another name.");
            }
        }
    }

    /** Drops the tables and the namespaces in a namespace. */
    protected static void dropContent(Registry names, List<String> namespace) throws NonEmptyNamespaceException {
        names.requireRemovable(namespace);
        for (String table : names.tablesIn(namespace)) {
            drop(names, Registry.append(namespace, table), false);
        }
        for (String last : names.namespacesIn(namespace)) {
            List<String> inner = Registry.append(namespace, last);
            dropContent(names, inner);
            if (!names.removeNamespace(inner)) {
                throw new NonEmptyNamespaceException(inner.toArray(String[]::new));
            }
        }
    }

    /** Returns false if there is no such table. An external table keeps its files unless it is purged. */
    static boolean drop(Registry names, List<String> table, boolean purge) {
        Optional<Registry.Entry> found = names.entry(table);
        found.ifPresent(entry -> {
            if (purge || !entry.store().registration().isExternal()) {
                names.purge(table, entry);
            } else {
                names.unregister(table, entry);
            }
            Commits.refreshCaches(SparkSession.active(), entry.store());
        });
        return found.isPresent();
    }

    private void save(String[] namespace, Map<String, String> properties) {
        registry().saveNamespace(List.of(namespace), properties);
        propertiesInQuery.values().ifPresent(Map::clear);
    }
}
