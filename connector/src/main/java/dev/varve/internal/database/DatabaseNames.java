package dev.varve.internal.database;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.storage.TableStore;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads and changes the names in a catalog's database. Each method is one transaction. */
public final class DatabaseNames {
    private final Database database;

    public DatabaseNames(Database database) {
        this.database = database;
    }

    /** The properties of a namespace, or empty if there is no such namespace. */
    public Optional<Map<String, String>> namespace(List<String> name) {
        return database.read(transaction -> new CatalogRows(transaction).namespace(name));
    }

    public List<List<String>> namespacesIn(List<String> parent) {
        return database.read(transaction -> new CatalogRows(transaction).namespacesIn(parent));
    }

    /** Stores a namespace's properties. This creates the namespace if it does not exist. */
    public void saveNamespace(List<String> name, Map<String, String> properties) {
        CatalogRows.requireFits(name, "");
        database.write(transaction -> {
            CatalogRows rows = new CatalogRows(transaction);
            rows.addNamespace(name);
            return rows.setProperties(name, properties);
        });
    }

    /** Returns false, and removes nothing, if the namespace is not empty. */
    public boolean removeNamespace(List<String> name) {
        return database.write(transaction -> {
            CatalogRows rows = new CatalogRows(transaction);
            boolean empty =
                    rows.tablesIn(name).isEmpty() && rows.namespacesIn(name).isEmpty();
            if (empty) {
                rows.removeNamespace(name);
            }
            return empty;
        });
    }

    public Optional<TableRow> table(List<String> name) {
        return database.read(transaction -> new CatalogRows(transaction).table(name));
    }

    public List<TableRow> tablesIn(List<String> namespace) {
        return database.read(transaction -> new CatalogRows(transaction).tablesIn(namespace));
    }

    /** Fails unless a new table can have this name and location. */
    public void requireFree(List<String> name, String location) {
        CatalogRows.requireFits(name, location);
        database.read(transaction -> {
            requireFree(new CatalogRows(transaction), name, location);
            return true;
        });
    }

    public void rename(TableRow table, List<String> name) {
        CatalogRows.requireFits(name, table.location());
        database.write(transaction -> {
            CatalogRows rows = new CatalogRows(transaction);
            if (rows.table(name)
                    .filter(other -> !other.uuid().equals(table.uuid()))
                    .isPresent()) {
                throw taken(name);
            } else if (rows.renameTable(table.uuid(), name) == 0) {
                throw TableStore.replaced(table.location());
            }
            return true;
        });
    }

    /** Removes the table's name, and the commit that the database keeps for it. */
    public void remove(TableRow table) {
        database.write(transaction -> new CatalogRows(transaction).removeTable(table.uuid()));
    }

    static void requireFree(CatalogRows rows, List<String> name, String location) throws SQLException {
        if (rows.table(name).isPresent()) {
            throw taken(name);
        }
        rows.tableAt(location).ifPresent(other -> {
            throw VarveException.of(
                    "VARVE_LOCATION_IN_USE",
                    "Cannot give " + location + " a second name in one jdbc catalog: it is " + other.shownName() + ".",
                    "Use that name, rename the table, or call unregister_table first.");
        });
    }

    private static VarveException taken(List<String> name) {
        return ErrorKind.TABLE_EXISTS.error(
                "The catalog already has a table " + String.join(".", name) + ".", "Choose another name.");
    }
}
