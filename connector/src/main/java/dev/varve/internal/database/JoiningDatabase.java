package dev.varve.internal.database;

import dev.varve.VarveException;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.Registration;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.storage.VersionPublisher;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Puts a new or an existing table under a catalog's database. The first version that keeps other writers out has to win
 * against them, so it is committed in the folder. That happens inside the transaction which inserts the table's name:
 * if the name is taken, the folder is not touched. Later versions are committed as for any table of the catalog.
 */
public final class JoiningDatabase extends DatabaseCommits {
    private final Database database;
    private final List<String> name;
    private final boolean takesOver;
    private volatile boolean joined;

    /** With {@code takesOver}, the table may be one whose commits another catalog has decided so far. */
    public JoiningDatabase(Database database, List<String> name, String location, boolean external, boolean takesOver) {
        super(database, location, external);
        this.database = database;
        this.name = name;
        this.takesOver = takesOver;
    }

    @Override
    public void checkWritable(TableVersion head, String root) {
        if (joined) {
            super.checkWritable(head, root);
        } else if (!takesOver) {
            Registration.FOLDER.checkWritable(head, root);
        }
    }

    @Override
    public boolean publish(
            TableStore store, @Nullable TableVersion parent, TableVersion version, VersionPublisher folder) {
        if (joined && parent != null) {
            return super.publish(store, parent, version, folder);
        }
        String location = store.paths().root();
        TableRow table =
                new TableRow(name, location, isExternal(), version.uuid(), version.version(), version.commitUuid());
        AtomicBoolean inFolder = new AtomicBoolean();
        try {
            joined = database.write(transaction -> {
                CatalogRows rows = new CatalogRows(transaction);
                if (inFolder.get()
                        && rows.tableAt(location)
                                .filter(row -> row.uuid().equals(table.uuid()))
                                .isPresent()) {
                    return true;
                }
                add(rows, table);
                if (!inFolder.get() && !folder.publish(version)) {
                    rows.removeTable(table.uuid());
                    return false;
                }
                inFolder.set(true);
                return true;
            });
        } catch (VarveException e) {
            throw inFolder.get() ? Registration.nameUnknown(location, e) : e;
        }
        return joined;
    }

    private static void add(CatalogRows rows, TableRow table) throws SQLException {
        DatabaseNames.requireFree(rows, table.name(), table.location());
        rows.tableWithUuid(table.uuid()).ifPresent(other -> {
            throw VarveException.of(
                    "VARVE_LOCATION_IN_USE",
                    "Cannot register " + table.location() + ": it is a copy of " + other.shownName() + ", at "
                            + other.location() + ", and a jdbc catalog holds each table once.",
                    "Register the copy in another catalog, or call unregister_table on " + other.shownName()
                            + " first.");
        });
        rows.addTable(table);
    }
}
