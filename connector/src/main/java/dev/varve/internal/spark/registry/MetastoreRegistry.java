package dev.varve.internal.spark.registry;

import dev.varve.VarveException;
import dev.varve.internal.config.OptionNames;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.spark.catalyst.Metastore;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.storage.Registration;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;

/**
 * The registry of the type {@code hive}, and of the session catalog. This class records every table as external, so
 * that the metastore never moves or deletes the table's files itself. The metastore also holds tables of other formats, which this class does
 * not show.
 */
final class MetastoreRegistry implements Registry {
    /**
     * Marks a table that belongs to the catalog. Its value is the location, so the mark lapses if somebody points the name
     * at another folder.
     */
    private static final String OWNED_LOCATION = "varve.owned-location";

    private static final Set<String> PROVIDERS = Set.of("varve", "dev.varve.spark.varvesource");
    private static final Pattern VALID_NAME = Pattern.compile("\\w{1,128}");

    private final SparkSession spark;
    private final Metastore metastore;
    private final Optional<String> warehouse;
    private final Map<String, String> options;

    MetastoreRegistry(SparkSession spark, Optional<String> warehouse, Map<String, String> options) {
        this.spark = spark;
        this.warehouse = warehouse;
        this.options = options;
        metastore = new Metastore(spark);
    }

    @Override
    public Optional<Map<String, String>> namespace(List<String> name) {
        if (name.size() != 1 || !isValid(name)) {
            return Optional.<Map<String, String>>of(Map.of()).filter(unused -> name.isEmpty());
        }
        try {
            return Optional.of(metastore.databases().loadNamespaceMetadata(array(name)));
        } catch (NoSuchNamespaceException e) {
            return Optional.empty();
        }
    }

    @Override
    public List<String> namespacesIn(List<String> parent) {
        try {
            return parent.isEmpty()
                    ? Arrays.stream(metastore.databases().listNamespaces())
                            .map(name -> name[0])
                            .toList()
                    : List.of();
        } catch (NoSuchNamespaceException e) {
            return List.of();
        }
    }

    @Override
    public void saveNamespace(List<String> name, Map<String, String> properties) {
        requireValid(name, 1);
        Optional<Map<String, String>> before = namespace(name);
        try {
            if (before.isEmpty()) {
                metastore.databases().createNamespace(array(name), properties);
            } else {
                metastore.databases().alterNamespace(array(name), changes(before.get(), properties));
            }
        } catch (NamespaceAlreadyExistsException | NoSuchNamespaceException e) {
            throw ErrorKind.CONFLICT.error(
                    "The database " + name.get(0) + " was created or dropped at the same moment.",
                    "Run the statement again.",
                    e);
        }
    }

    /** The metastore deletes a database's folder with everything in it, even tables that have a name elsewhere. */
    @Override
    public void requireRemovable(List<String> namespace) {
        Set<TablePaths> owned = tablesIn(namespace).stream()
                .flatMap(table -> entry(Registry.append(namespace, table)).stream())
                .map(Entry::store)
                .filter(store -> !store.registration().isExternal())
                .map(TableStore::paths)
                .collect(Collectors.toSet());
        TableFolders.tablesUnder(storeAt(location(namespace)))
                .filter(store -> !owned.contains(store.paths()))
                .findFirst()
                .ifPresent(store -> {
                    throw VarveException.of(
                            "VARVE_LOCATION_IN_USE",
                            "Cannot drop the database " + namespace.get(0)
                                    + ": the metastore would delete its folder, and with it the table at "
                                    + store.paths().root() + ", which is external or has a name elsewhere.",
                            "Move that table's folder, or register the table and drop it with PURGE.");
                });
    }

    @Override
    public boolean holdsOtherFormats(List<String> namespace) {
        return !metastore.tablesIn(namespace.get(0)).stream().allMatch(MetastoreRegistry::isVarve);
    }

    @Override
    public boolean removeNamespace(List<String> name) {
        try {
            metastore.databases().dropNamespace(array(name), false);
            return true;
        } catch (NoSuchNamespaceException e) {
            return true;
        } catch (NonEmptyNamespaceException e) {
            return false;
        }
    }

    @Override
    public List<String> tablesIn(List<String> namespace) {
        return namespace.isEmpty()
                ? List.of()
                : metastore.tablesIn(namespace.get(0)).stream()
                        .filter(MetastoreRegistry::isVarve)
                        .map(Metastore.Recorded::name)
                        .toList();
    }

    @Override
    public Optional<Entry> entry(List<String> name) {
        return recorded(name).filter(MetastoreRegistry::isVarve).map(table -> {
            Map<String, String> all = new HashMap<>(options);
            all.putAll(table.properties());
            TableStore store = Sessions.store(spark, table.location(), all);
            // Spark itself records a managed table when saveAsTable overwrites a table of another format.
            boolean owned = table.managed()
                    || store.paths().root().equals(table.properties().get(OWNED_LOCATION));
            Map<String, String> stored = new HashMap<>(table.properties());
            stored.keySet().removeIf(option -> OptionNames.ours(option).isEmpty());
            return new Entry(store.with(owned ? Registration.FOLDER : Registration.EXTERNAL), stored);
        });
    }

    @Override
    public TableStore storeAt(String location) {
        return Sessions.store(spark, location, options);
    }

    @Override
    public TableStore newTable(List<String> name) {
        requireFree(name);
        TableStore folder = storeAt(warehouse
                .map(root -> FolderNames.unique(root, name))
                .orElseGet(() -> FolderNames.unique(location(Registry.parent(name)), name.subList(1, 2))));
        return folder.with(new NamedAfterCreation(
                name,
                false,
                () -> add(name, folder, Map.of(OWNED_LOCATION, folder.paths().root()))));
    }

    @Override
    public TableStore newExternalTable(List<String> name, TableStore folder) {
        requireFree(name);
        return folder.with(new NamedAfterCreation(name, true, () -> add(name, folder, Map.of())));
    }

    @Override
    public void register(List<String> name, TableStore folder, boolean takesOver) {
        requireFree(name);
        HandOvers.takeBackIf(takesOver, spark, folder);
        if (!add(name, folder, Map.of())) {
            throw NamedAfterCreation.taken(name);
        }
    }

    @Override
    public void unregister(List<String> name, Entry entry) {
        metastore.drop(name.get(0), name.get(1));
    }

    /** Deletes the folder first. If that fails, the name is still there to try again. */
    @Override
    public void purge(List<String> name, Entry entry) {
        TableFolders.requireNotHeldElsewhere(entry.store());
        TableFolders.dropIfPresent(entry.store());
        unregister(name, entry);
    }

    @Override
    public void rename(List<String> from, Entry entry, List<String> to) {
        requireFree(to);
        if (!from.get(0).equalsIgnoreCase(to.get(0))) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "Cannot rename " + String.join(".", from) + " to " + String.join(".", to)
                            + ": Spark's metastore client does not move a table to another database.",
                    "Call unregister_table, and then register_table with the new name.");
        }
        metastore.rename(from.get(0), from.get(1), to.get(1));
    }

    /** Returns false if the name stands for something else. A request that fails may still have stored the name. */
    private boolean add(List<String> name, TableStore folder, Map<String, String> properties) {
        try {
            metastore.create(
                    name.get(0),
                    new Metastore.Recorded(name.get(1), "varve", folder.paths().root(), properties, false));
            return true;
        } catch (Exception e) {
            if (recorded(name).isEmpty()) {
                throw e;
            }
            return entry(name)
                    .filter(found -> found.store().paths().equals(folder.paths()))
                    .isPresent();
        }
    }

    private void requireFree(List<String> name) {
        requireValid(name, 2);
        location(Registry.parent(name));
        recorded(name).ifPresent(table -> {
            throw isVarve(table)
                    ? NamedAfterCreation.taken(name)
                    : VarveException.of(
                            "VARVE_NAME_IN_USE",
                            "Cannot use the name " + String.join(".", name)
                                    + ": the metastore has a view or a table of another format under it.",
                            "Choose another name, or drop that table through spark_catalog.");
        });
    }

    private Optional<Metastore.Recorded> recorded(List<String> name) {
        return name.size() == 2 && isValid(name) ? metastore.table(name.get(0), name.get(1)) : Optional.empty();
    }

    /** The folder of a database, which must exist. */
    private String location(List<String> database) {
        return namespace(database)
                .map(properties -> properties.get(SupportsNamespaces.PROP_LOCATION))
                .orElseThrow(() -> VarveException.of(
                        "VARVE_INVALID_NAME",
                        "The metastore has no database " + database.get(0) + ".",
                        "Check the name, or run CREATE NAMESPACE first."));
    }

    private static NamespaceChange[] changes(Map<String, String> before, Map<String, String> after) {
        return Stream.concat(
                        before.keySet().stream()
                                .filter(key -> !after.containsKey(key))
                                .map(NamespaceChange::removeProperty),
                        after.entrySet().stream()
                                .filter(property -> !property.getValue().equals(before.get(property.getKey())))
                                .map(property -> NamespaceChange.setProperty(property.getKey(), property.getValue())))
                .toArray(NamespaceChange[]::new);
    }

    private static void requireValid(List<String> name, int parts) {
        if (name.size() != parts || !isValid(name)) {
            throw VarveException.of(
                    "VARVE_INVALID_NAME",
                    "The metastore cannot hold the name " + String.join(".", name)
                            + ": it has only databases and their tables, whose names are up to 128 of the characters A to Z, 0 to 9 and _.",
                    "Choose a name such as sales.orders.");
        }
    }

    private static boolean isValid(List<String> name) {
        return name.stream().allMatch(VALID_NAME.asMatchPredicate());
    }

    private static boolean isVarve(Metastore.Recorded table) {
        return PROVIDERS.contains(table.provider().toLowerCase(Locale.ROOT));
    }

    private static String[] array(List<String> name) {
        return name.toArray(String[]::new);
    }
}
