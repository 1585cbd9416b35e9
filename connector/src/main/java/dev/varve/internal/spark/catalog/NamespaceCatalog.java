package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.QueryLocal;
import dev.varve.internal.spark.catalyst.SparkVersions;
import dev.varve.internal.spark.catalyst.SqlText;
import dev.varve.internal.spark.session.PartitionFunctions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The part of the Spark catalog that manages the namespaces of a warehouse. */
public class NamespaceCatalog extends PartitionFunctions implements SupportsNamespaces {
    private CaseInsensitiveStringMap options = CaseInsensitiveStringMap.empty();

    /** Spark asks for a namespace's properties many times while it analyzes one statement. Empty if there is no such namespace. */
    private final QueryLocal<List<String>, Optional<Map<String, String>>> propertiesInQuery = new QueryLocal<>();

    @Override
    public void initialize(String catalogName, CaseInsensitiveStringMap given) {
        SparkVersions.requireSupported();
        super.initialize(catalogName, given);
        if (given.getOrDefault("warehouse", "").isBlank()) {
            throw VarveException.of(
                    "VARVE_NO_WAREHOUSE",
                    "The catalog " + catalogName + " has no warehouse.",
                    "Set spark.sql.catalog." + catalogName + ".warehouse to a folder.");
        }
        options = given;
    }

    @Override
    public String[][] listNamespaces() throws NoSuchNamespaceException {
        return listNamespaces(new String[0]);
    }

    @Override
    public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
        return requireNamespace(parent).list(List.of(parent), false).stream()
                .map(name -> Warehouse.append(List.of(parent), name).toArray(String[]::new))
                .toArray(String[][]::new);
    }

    @Override
    public Map<String, String> loadNamespaceMetadata(String[] namespace) throws NoSuchNamespaceException {
        Map<List<String>, Optional<Map<String, String>>> known =
                propertiesInQuery.values().orElseGet(HashMap::new);
        return new TreeMap<>(known.computeIfAbsent(
                        List.of(namespace),
                        names -> Optional.of(warehouse())
                                .filter(warehouse -> warehouse.isNamespace(names))
                                .map(warehouse -> warehouse.properties(names)))
                .orElseThrow(() -> new NoSuchNamespaceException(namespace)));
    }

    @Override
    public void createNamespace(String[] namespace, Map<String, String> properties)
            throws NamespaceAlreadyExistsException {
        if (namespaceExists(namespace)) {
            throw new NamespaceAlreadyExistsException(namespace);
        }
        requireOutsideTables(List.of(namespace));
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
        Warehouse warehouse = requireNamespace(namespace);
        List<String> names = List.of(namespace);
        if (names.isEmpty()
                || (!cascade
                        && !(warehouse.list(names, true).isEmpty()
                                && warehouse.list(names, false).isEmpty()))) {
            throw new NonEmptyNamespaceException(namespace);
        }
        warehouse.dropNamespace(names);
        propertiesInQuery.values().ifPresent(Map::clear);
        return true;
    }

    protected Warehouse warehouse() {
        return new Warehouse(
                SparkSession.active(), options.getOrDefault("warehouse", ""), options.asCaseSensitiveMap());
    }

    /** Returns the warehouse, or fails if it does not have this namespace. */
    protected Warehouse requireNamespace(String[] namespace) throws NoSuchNamespaceException {
        Warehouse warehouse = warehouse();
        if (!warehouse.isNamespace(List.of(namespace))) {
            throw new NoSuchNamespaceException(namespace);
        }
        return warehouse;
    }

    protected void requireOutsideTables(List<String> namespace) {
        warehouse().enclosingTable(namespace).ifPresent(table -> {
            throw VarveException.of(
                    "VARVE_LOCATION_IN_USE",
                    "Cannot use " + display(namespace) + " as a namespace: " + display(table) + " is a table.",
                    "Choose another name.");
        });
    }

    public String display(List<String> names) {
        return Stream.concat(Stream.of(name()), names.stream())
                .map(SqlText::quoteIfNeeded)
                .collect(Collectors.joining("."));
    }

    private void save(String[] namespace, Map<String, String> properties) {
        if (properties.containsKey(PROP_LOCATION)) {
            throw DeclaredProperties.locationRefused(display(List.of(namespace)));
        }
        warehouse().save(List.of(namespace), properties);
        propertiesInQuery.values().ifPresent(Map::clear);
    }
}
