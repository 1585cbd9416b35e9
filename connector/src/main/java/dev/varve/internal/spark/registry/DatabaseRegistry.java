package dev.varve.internal.spark.registry;

import dev.varve.VarveException;
import dev.varve.internal.database.Database;
import dev.varve.internal.database.DatabaseCommits;
import dev.varve.internal.database.DatabaseNames;
import dev.varve.internal.database.JoiningDatabase;
import dev.varve.internal.database.TableRow;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.CatalogCommits;
import dev.varve.internal.storage.Registration;
import dev.varve.internal.storage.TableStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The registry of the type {@code jdbc}. A database keeps the names, and decides the commits to their tables. */
final class DatabaseRegistry implements Registry {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseRegistry.class);

    private final SparkSession spark;
    private final Database database;
    private final DatabaseNames names;
    private final TableStore warehouse;

    DatabaseRegistry(SparkSession spark, Database database, TableStore warehouse) {
        this.spark = spark;
        this.database = database;
        this.warehouse = warehouse;
        names = new DatabaseNames(database);
    }

    @Override
    public Optional<Map<String, String>> namespace(List<String> name) {
        return names.namespace(name);
    }

    @Override
    public List<String> namespacesIn(List<String> parent) {
        return names.namespacesIn(parent).stream().map(Registry::last).toList();
    }

    @Override
    public void saveNamespace(List<String> name, Map<String, String> properties) {
        TableFolders.requireNoLocation(name, properties);
        name.forEach(FolderNames::requireNotEmpty);
        names.saveNamespace(name, properties);
    }

    @Override
    public boolean removeNamespace(List<String> name) {
        return names.removeNamespace(name);
    }

    @Override
    public List<String> tablesIn(List<String> namespace) {
        return names.tablesIn(namespace).stream()
                .map(table -> Registry.last(table.name()))
                .toList();
    }

    @Override
    public Optional<Entry> entry(List<String> name) {
        return names.table(name)
                .map(table -> new Entry(storeAt(table.location())
                        .with(new DatabaseCommits(database, table.location(), table.isExternal()))));
    }

    @Override
    public TableStore storeAt(String location) {
        return TableStore.at(location, warehouse.conf());
    }

    @Override
    public TableStore newTable(List<String> name) {
        return joining(name, storeAt(FolderNames.unique(warehouse.paths().root(), name)), false, false);
    }

    @Override
    public TableStore newExternalTable(List<String> name, TableStore folder) {
        return joining(name, folder, true, false);
    }

    @Override
    public void register(List<String> name, TableStore folder, boolean takesOver) {
        HandOvers.commit(spark, joining(name, folder, true, takesOver));
    }

    /** If the folder and the database disagree, the folder is not this catalog's to hand back, and stays as it is. */
    @Override
    public void unregister(List<String> name, Entry entry) {
        TableRow table = row(name, entry);
        TableStore store = entry.store().with(DatabaseCommits.handingBack(database, table));
        try {
            Optional<TableVersion> head =
                    store.latestIfExists().filter(found -> found.uuid().equals(table.uuid()));
            if (head.isPresent()) {
                if (head.get().isCommittedByCatalog()) {
                    HandOvers.commit(spark, store);
                }
                store.catalogCommits().requireCopied(store.latest().version());
            }
        } catch (VarveException e) {
            if (!ErrorKind.CATALOG_MISMATCH.matches(e)) {
                throw e;
            }
            LOG.warn("Removing the name {} without changing its folder: {}", String.join(".", name), e.getMessage());
        }
        names.remove(table);
    }

    @Override
    public void purge(List<String> name, Entry entry) {
        TableStore folder = entry.store().with(Registration.FOLDER);
        Optional<TableVersion> head = TableFolders.newestUnlessDamaged(folder);
        // The row is read second, so it is never behind a folder that only this catalog writes to.
        TableRow table = row(name, entry);
        if (head.filter(found -> !found.uuid().equals(table.uuid())
                        || (found.version() >= table.version()
                                && !found.commitUuid().equals(table.commitUuid())))
                .isPresent()) {
            throw CatalogCommits.mismatch(table.location(), "the folder has a version that the database does not know");
        }
        names.remove(table);
        TableFolders.dropIfPresent(folder);
    }

    @Override
    public void rename(List<String> from, Entry entry, List<String> to) {
        to.forEach(FolderNames::requireNotEmpty);
        names.rename(row(from, entry), to);
    }

    /** Reads the row of an entry again. Fails if the name has gone to another table meanwhile. */
    private TableRow row(List<String> name, Entry entry) {
        String location = entry.store().paths().root();
        return names.table(name)
                .filter(table -> table.location().equals(location))
                .orElseThrow(() -> TableStore.replaced(location));
    }

    private TableStore joining(List<String> name, TableStore folder, boolean external, boolean takesOver) {
        name.forEach(FolderNames::requireNotEmpty);
        String location = folder.paths().root();
        names.requireFree(name, location);
        return folder.with(new JoiningDatabase(database, name, location, external, takesOver));
    }
}
