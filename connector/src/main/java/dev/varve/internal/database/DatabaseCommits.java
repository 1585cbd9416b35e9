package dev.varve.internal.database;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.codec.VersionFile;
import dev.varve.internal.storage.CatalogCommits;
import dev.varve.internal.storage.Registration;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.storage.VersionPublisher;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Commits to a table by inserting each version into the catalog's database, and then copying it to the folder. */
public class DatabaseCommits implements Registration {
    private final Database database;
    private final String location;
    private final boolean external;

    public DatabaseCommits(Database database, String location, boolean external) {
        this.database = database;
        this.location = location;
        this.external = external;
    }

    /** Commits a version after which the folder decides commits again. */
    public static Registration handingBack(Database database, TableRow table) {
        return new DatabaseCommits(database, table.location(), table.isExternal()) {
            @Override
            public boolean keepsOtherWritersOut() {
                return false;
            }
        };
    }

    @Override
    public boolean isExternal() {
        return external;
    }

    @Override
    public boolean keepsOtherWritersOut() {
        return true;
    }

    @Override
    public boolean racesInFolder() {
        return false;
    }

    @Override
    public void checkWritable(TableVersion head, String root) {
        if (!head.isCommittedByCatalog()) {
            throw CatalogCommits.mismatch(
                    root, "since version " + head.version() + " or earlier, the folder decides its own commits");
        }
    }

    @Override
    public Optional<Commit> commitAfter(TableVersion version) {
        return database.read(transaction -> new CatalogRows(transaction).commitAfter(location, version));
    }

    @Override
    public boolean publish(
            TableStore store, @Nullable TableVersion parent, TableVersion version, VersionPublisher folder) {
        TableVersion before = Objects.requireNonNull(parent);
        byte[] bytes = VersionFile.encode(version);
        store.catalogCommits().requireCopied(before.version());
        boolean won = database.write(transaction -> {
            CatalogRows rows = new CatalogRows(transaction);
            return rows.addCommit(location, before, version, bytes) || wonEarlier(rows, store, version);
        });
        if (won) {
            store.catalogCommits().copyIfPossible(new Commit(version.version(), bytes));
        }
        return won;
    }

    /** Finds out why the database did not take a version: another writer's came first, or this one's is there already. */
    private boolean wonEarlier(CatalogRows rows, TableStore store, TableVersion version) throws SQLException {
        try {
            TableRow table = rows.tableWithUuid(version.uuid())
                    .filter(row -> row.location().equals(location))
                    .orElseThrow(() -> TableStore.replaced(location));
            if (table.version() < version.version()) {
                throw CatalogCommits.mismatch(
                        location, "the database does not know the folder's version " + (version.version() - 1));
            }
            return rows.mayHaveRunBefore()
                    && version.commitUuid()
                            .equals(
                                    table.version() == version.version()
                                            ? table.commitUuid()
                                            : store.with(Registration.FOLDER)
                                                    .read(version.version())
                                                    .commitUuid());
        } catch (VarveException e) {
            if (!rows.mayHaveRunBefore()) {
                throw e;
            }
            throw ErrorKind.COMMIT_UNKNOWN.error(
                    "It is not known whether version " + version.version() + " of " + location
                            + " was committed: the connection to the catalog's database broke during the commit.",
                    "No file was deleted. Look for the change in the table before running the statement again.",
                    e);
        }
    }
}
