package dev.varve.internal.spark.registry;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.FileSystems;
import dev.varve.internal.storage.GradualDrop;
import dev.varve.internal.storage.Registration;
import dev.varve.internal.storage.TableFiles;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks, moves and removes the folders of tables. */
public final class TableFolders {

    private static final Logger LOG = LoggerFactory.getLogger(TableFolders.class);
    private static final String DROPPED_PREFIX = "_dropped-";
    private static final Set<String> ATOMIC_RENAME_SCHEMES = Set.of("file", "hdfs", "viewfs", "webhdfs", "swebhdfs");

    private TableFolders() {}

    /** Fails if the folder holds files that are not Varve's, because dropping the table would delete them. */
    public static void requireVacant(String name, TableStore store) {
        Path root = new Path(store.paths().root());
        FileSystem fs = FileSystems.of(root, store.conf());
        if (children(fs, root).isEmpty()) {
            return;
        }
        Stream.of("", TablePaths.DATA + "/", TablePaths.METADATA + "/")
                .flatMap(folder -> children(fs, folder.isEmpty() ? root : new Path(root, folder)).stream()
                        .map(FileStatus::getPath)
                        .map(Path::getName)
                        .filter(child -> !child.startsWith(".") && !child.startsWith(DROPPED_PREFIX))
                        .map(folder::concat))
                .filter(path -> !TablePaths.isOwn(path))
                .findFirst()
                .ifPresent(path -> {
                    throw VarveException.of(
                            "VARVE_LOCATION_IN_USE",
                            "Cannot create " + name + ": " + root + " already holds " + path
                                    + ", which is no part of a Varve table.",
                            "Choose an empty folder or another name.");
                });
    }

    /**
     * Drops a table. If the file system renames folders atomically, the folder is renamed before it is deleted, so the
     * table disappears and its name is free in one step.
     */
    static void drop(TableStore store) {
        Path root = new Path(store.paths().root());
        FileSystem fs = FileSystems.of(root, store.conf());
        if (ATOMIC_RENAME_SCHEMES.contains(fs.getUri().getScheme())) {
            rename(fs, root, new Path(root.getParent(), DROPPED_PREFIX + UUID.randomUUID()), "remove");
            clearDropped(fs, root.getParent());
        } else {
            GradualDrop.run(store);
        }
    }

    /**
     * Deletes the folders that {@link #drop} has renamed. If a deletion fails, the folder stays hidden from the
     * catalog, and the next drop in the namespace tries again.
     */
    static void clearDropped(FileSystem fs, Path namespace) {
        try {
            for (FileStatus entry : children(fs, namespace)) {
                Path folder = entry.getPath();
                if (folder.getName().matches(DROPPED_PREFIX + "[0-9a-f-]{36}")) {
                    // Delete the contents first. If the folder is a symbolic link, deleting only the link would leave
                    // the table at its target.
                    fs.delete(new Path(folder, TablePaths.METADATA), true);
                    fs.delete(new Path(folder, TablePaths.DATA), true);
                    if (!fs.delete(folder, true) && fs.exists(folder)) {
                        LOG.warn("Could not delete {}, which holds the files of a dropped table", folder);
                    }
                }
            }
        } catch (IOException | VarveException e) {
            LOG.warn("Could not delete the files of dropped tables, in {}/{}*", namespace, DROPPED_PREFIX, e);
        }
    }

    static void move(TableStore from, TableStore to) {
        Path source = new Path(from.paths().root());
        Path target = new Path(to.paths().root());
        FileSystem fs = FileSystems.of(source, from.conf());
        if (!ATOMIC_RENAME_SCHEMES.contains(fs.getUri().getScheme())) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "Cannot rename " + source
                            + ": this storage moves a folder file by file, so a failure would leave two halves.",
                    "Copy the table with CREATE TABLE ... AS SELECT, then drop it.");
        }
        try {
            // Hadoop would move the table into a folder that is already there.
            if (fs.exists(target) || !fs.mkdirs(target.getParent())) {
                throw new IOException(target + " is taken or cannot be made");
            }
        } catch (IOException e) {
            throw TableFiles.failure("rename", source, e);
        }
        rename(fs, source, target, "rename");
    }

    /** A rename that throws may still have taken effect, so this method then checks whether the target exists. */
    private static void rename(FileSystem fs, Path source, Path target, String verb) {
        try {
            if (!fs.rename(source, target)) {
                throw TableFiles.failure(verb, source, new IOException("the file system refused"));
            }
        } catch (IOException failure) {
            try {
                if (!fs.exists(target)) {
                    throw TableFiles.failure(verb, source, failure);
                }
            } catch (IOException e) {
                throw ErrorKind.COMMIT_UNKNOWN.error(
                        "It is not known whether " + source + " was moved to " + target + ": " + failure + ".",
                        "Look for the table before running the statement again.",
                        e);
            }
        }
    }

    /** Lists a folder. The list is empty if the folder does not exist. */
    public static List<FileStatus> children(FileSystem fs, Path folder) {
        try {
            return List.of(fs.listStatus(folder));
        } catch (FileNotFoundException absent) {
            return List.of();
        } catch (IOException e) {
            throw TableFiles.failure("list", folder, e);
        }
    }

    /** The tables in a folder, at any depth. It does not look inside a table. */
    static Stream<TableStore> tablesUnder(TableStore folder) {
        Path root = new Path(folder.paths().root());
        List<Path> inner = children(FileSystems.of(root, folder.conf()), root).stream()
                .filter(FileStatus::isDirectory)
                .map(FileStatus::getPath)
                .filter(child -> !child.getName().startsWith(DROPPED_PREFIX))
                .toList();
        return inner.stream().map(Path::getName).anyMatch(TablePaths.METADATA::equals) && folder.exists()
                ? Stream.of(folder)
                : inner.stream().flatMap(child -> tablesUnder(TableStore.at(child.toString(), folder.conf())));
    }

    /** Fails if the folder is inside a table's, because dropping that table would delete it. */
    public static void requireOutsideTables(String name, TableStore store) {
        for (Path above = new Path(store.paths().root()).getParent(); above != null; above = above.getParent()) {
            if (isVisibleTable(TableStore.at(above.toString(), store.conf()))) {
                throw VarveException.of(
                        "VARVE_LOCATION_IN_USE",
                        "Cannot use " + store.paths().root() + " as the location of " + name
                                + ": it is inside the table at " + above + ".",
                        "Choose another folder.");
            }
        }
    }

    /** A user often may not look into the folders above the one that was given to them. */
    private static boolean isVisibleTable(TableStore store) {
        try {
            return store.exists();
        } catch (VarveException e) {
            LOG.debug("Could not look for a table at {}", store.paths().root(), e);
            return false;
        }
    }

    /** Fails if a namespace is given a location, in a catalog that has no use for one. */
    static void requireNoLocation(List<String> namespace, Map<String, String> properties) {
        if (properties.containsKey(SupportsNamespaces.PROP_LOCATION)) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "Cannot give the namespace " + String.join(".", namespace)
                            + " a LOCATION: this catalog creates tables under its warehouse.",
                    "Leave LOCATION out, or give it to each table.");
        }
    }

    /** Fails if a jdbc catalog holds the table, because that catalog would lose it if the folder were moved or deleted. */
    static void requireNotHeldElsewhere(TableStore store) {
        newestUnlessDamaged(store)
                .ifPresent(head ->
                        Registration.FOLDER.checkWritable(head, store.paths().root()));
    }

    /** A table that cannot be read can still be dropped. */
    static Optional<TableVersion> newestUnlessDamaged(TableStore store) {
        try {
            return store.latestIfExists();
        } catch (VarveException e) {
            if (ErrorKind.STORAGE_FAILED.matches(e) || ErrorKind.INTERRUPTED.matches(e)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Leaves a folder alone that holds no table, because its files may be somebody else's by now. */
    static void dropIfPresent(TableStore store) {
        if (store.exists()) {
            drop(store);
        }
    }

    static void deleteIfEmpty(FileSystem fs, Path folder) throws IOException {
        if (children(fs, folder).isEmpty()) {
            fs.delete(folder, false);
        }
    }

    /** Whether the path is the folder or lies in it. */
    static boolean isWithin(Path path, Path folder) {
        return Stream.iterate(path, Objects::nonNull, Path::getParent).anyMatch(folder::equals);
    }
}
