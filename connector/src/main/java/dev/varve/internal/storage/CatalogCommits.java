package dev.varve.internal.storage;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.codec.VersionFile;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies the versions that a catalog's database has committed to the table's folder. The writer does this right after
 * its commit. If it dies first, whoever looks the table up next does. No version is committed before the one before it
 * is in the folder, so the folder is a whole table that lacks at most the newest version.
 */
public final class CatalogCommits {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogCommits.class);

    private final TableStore store;
    private final VersionLog log;

    CatalogCommits(TableStore store, VersionLog log) {
        this.store = store;
        this.log = log;
    }

    /** The newest version of the table, given the newest that its folder had a moment ago. */
    TableVersion newest(TableVersion inFolder) {
        return store.registration()
                .commitAfter(inFolder)
                .map(commit -> {
                    requireParentInFolder(commit, inFolder);
                    copyIfPossible(commit);
                    return decode(commit);
                })
                .orElse(inFolder);
    }

    /** If the copy fails, the version is still committed. So a user who may only read the folder is not held up. */
    public void copyIfPossible(Registration.Commit commit) {
        try {
            copy(commit);
        } catch (VarveException e) {
            LOG.warn(
                    "Version {} of {} is committed, but readers by path will not see it until the next user of the catalog has copied it to the folder: {}",
                    commit.version(),
                    store.paths().root(),
                    e.getMessage());
        }
    }

    /** Makes sure that the folder has had the file of this version, which must be committed. */
    public void requireCopied(long version) {
        if (!store.files().exists(TablePaths.versionFile(version))) {
            TableVersion inFolder = log.latest()
                    .orElseThrow(() -> TableStore.replaced(store.paths().root()));
            store.registration().commitAfter(inFolder).ifPresent(commit -> {
                requireParentInFolder(commit, inFolder);
                copy(commit);
            });
        }
    }

    /** The error for a database and a folder whose versions do not continue one another. */
    public static VarveException mismatch(String location, String difference) {
        return ErrorKind.CATALOG_MISMATCH.error(
                "The catalog's database and the table at " + location + " disagree: " + difference
                        + ". One of them was put back from a backup, or another catalog has taken the table.",
                "Nothing was changed. To go on from what the folder holds, call unregister_table, and then register_table with force => true.");
    }

    /** Other writers may have committed several versions since {@code inFolder} was read, so this looks again. */
    private void requireParentInFolder(Registration.Commit commit, TableVersion inFolder) {
        long parent = commit.version() - 1;
        if (inFolder.version() < parent && log.latest().orElse(inFolder).version() < parent) {
            throw mismatch(
                    store.paths().root(),
                    "the database has version " + commit.version() + ", but the folder ends at version "
                            + inFolder.version());
        }
    }

    private void copy(Registration.Commit commit) {
        TableVersion version = decode(commit);
        boolean copied;
        try {
            copied = store.publisher(true).publish(version, commit.bytes()) || log.holds(version);
        } catch (VarveException e) {
            // The publisher may call the commit's outcome unknown. Here only the copy's outcome is.
            throw ErrorKind.COMMIT_UNKNOWN.matches(e)
                    ? TableFiles.failure(
                            "create",
                            store.paths().resolve(TablePaths.versionFile(version.version())),
                            Objects.requireNonNullElse(e.getCause(), e))
                    : e;
        }
        if (!copied && version.version() >= log.floor()) {
            throw mismatch(store.paths().root(), "they have different commits as version " + version.version());
        }
    }

    private TableVersion decode(Registration.Commit commit) {
        return VersionFile.decode(
                commit.bytes(),
                commit.version(),
                store.files().name(TablePaths.versionFile(commit.version())) + " in the catalog's database");
    }
}
