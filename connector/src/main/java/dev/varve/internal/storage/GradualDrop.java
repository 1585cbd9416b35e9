package dev.varve.internal.storage;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.codec.VersionFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops a table file by file, for storage that cannot move a folder in one step.
 *
 *
 * <p>The table ceases to exist when its newest version is deleted. Until then, readers see that version, and nobody can
 * create another table in the folder. After that, the drop deletes only files that it listed beforehand and whose names
 * are never reused, so it cannot damage a new table in the same folder.
 */
public final class GradualDrop {
    private static final Logger LOG = LoggerFactory.getLogger(GradualDrop.class);

    private final TableStore store;
    private final FolderListing listing;
    private final FileSystem fs;
    private final List<Path> files = new ArrayList<>();
    /** Each folder comes after its subfolders, which is the order of deletion. */
    private final List<Path> folders = new ArrayList<>();

    private GradualDrop(TableStore store) {
        this.store = store;
        listing = new FolderListing(store);
        fs = FileSystems.of(new Path(store.paths().root()), store.conf());
    }

    /**
     * Drops the table. After any exception other than {@link ErrorKind#COMMIT_UNKNOWN}, the table still exists, but may
     * have lost its history.
     */
    public static void run(TableStore store) {
        GradualDrop drop = new GradualDrop(store);
        drop.folders.add(store.paths().resolve(TablePaths.FLOOR));
        drop.listRecursively(new Path(store.paths().root()), "");
        drop.deleteVersions();
        drop.deleteRest();
    }

    private void listRecursively(Path folder, String prefix) {
        try {
            for (FileStatus entry : fs.listStatus(folder)) {
                String relative = prefix + entry.getPath().getName();
                if (isReusableName(relative)) {
                    continue;
                }
                if (entry.isDirectory()) {
                    listRecursively(entry.getPath(), relative + "/");
                } else {
                    files.add(entry.getPath());
                }
            }
            folders.add(folder);
        } catch (IOException e) {
            throw TableFiles.failure("list", folder, e);
        }
    }

    /** Whether the next table in the folder may have an entry of this name. */
    private static boolean isReusableName(String relative) {
        return relative.equals(TablePaths.HINT)
                || relative.equals(TablePaths.FLOOR)
                || relative.matches(TablePaths.METADATA + "/" + VersionLog.VERSION_NAME.pattern());
    }

    /** Deletes the version files, the newest last. It starts over if a writer has added a version meanwhile. */
    private void deleteVersions() {
        NavigableMap<Long, FolderListing.Stored> versions = listing.versions();
        Optional<String> tableUuid = versions.isEmpty() ? Optional.empty() : uuid(versions.lastKey());
        while (!versions.isEmpty()) {
            long newest = versions.lastKey();
            if (versions.size() > 1) {
                // Raise the floor first. Otherwise a reader could take the version before a deleted one for the newest.
                store.raiseFloor(newest);
                listing.delete(paths(versions.headMap(newest).values()));
            }
            listing.delete(List.of(TablePaths.HINT));
            listing.delete(paths(listing.list(TablePaths.FLOOR)));
            VarveException failure = null;
            try {
                listing.delete(List.of(TablePaths.versionFile(newest)));
            } catch (VarveException e) {
                failure = e;
            }
            versions = remaining(tableUuid, failure != null);
            if (failure != null && versions.containsKey(newest)) {
                throw failure;
            }
        }
    }

    /**
     * Lists the remaining versions of the table that is being dropped; empty if the folder now holds another table. If
     * the table's UUID was unreadable and the deletion succeeded, the result is empty too, because nobody can have
     * committed to such a table.
     */
    private NavigableMap<Long, FolderListing.Stored> remaining(Optional<String> tableUuid, boolean deletionFailed) {
        try {
            NavigableMap<Long, FolderListing.Stored> versions = listing.versions();
            boolean sameTable = !versions.isEmpty()
                    && (tableUuid.isPresent() || deletionFailed)
                    && uuid(versions.firstKey()).equals(tableUuid)
                    && uuid(versions.lastKey()).equals(tableUuid);
            return sameTable ? versions : new TreeMap<>();
        } catch (VarveException e) {
            throw ErrorKind.COMMIT_UNKNOWN.error(
                    "It is not known whether the table at " + store.paths().root() + " was dropped: " + e.getMessage(),
                    "If it still exists, drop it again. Otherwise delete what is left of its folder.",
                    e);
        }
    }

    /** Empty if the version is damaged or gone. */
    private Optional<String> uuid(long version) {
        Optional<byte[]> bytes = store.files().readIfPresent(TablePaths.versionFile(version), VersionFile.MAX_BYTES);
        try {
            return bytes.map(found -> VersionFile.decode(found, version, TablePaths.versionFile(version))
                    .uuid());
        } catch (VarveException unreadable) {
            return Optional.empty();
        }
    }

    private void deleteRest() {
        try {
            listing.deleteAll(files);
        } catch (VarveException e) {
            LOG.warn(
                    "The table at {} is dropped, but some of its files are left",
                    store.paths().root(),
                    e);
            return;
        }
        for (Path folder : folders) {
            try {
                fs.delete(folder, false);
            } catch (IOException e) {
                LOG.debug("Leaving {}, which may be in use again", folder, e);
            }
        }
    }

    private static List<String> paths(Collection<FolderListing.Stored> files) {
        return files.stream().map(FolderListing.Stored::path).toList();
    }
}
