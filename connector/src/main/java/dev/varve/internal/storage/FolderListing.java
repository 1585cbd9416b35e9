package dev.varve.internal.storage;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.TableVersion;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Matcher;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Lists and deletes the files in a table's folders, whether or not the metadata refers to them. */
public final class FolderListing {

    public static final String MANIFESTS = TablePaths.METADATA + "/manifests";

    /** A file, by its path from the table's root. */
    public record Stored(String path, long size, Instant modified) {}

    private final TableStore store;
    private final FileSystem fs;

    public FolderListing(TableStore store) {
        this.store = store;
        fs = FileSystems.of(new Path(store.paths().root()), store.conf());
    }

    /**
     * The files directly in a folder. Only the last part of a listed path is used, so it does not matter how the storage
     * spells the scheme, the host or the way to the table.
     */
    public List<Stored> list(String folder) {
        Path path = store.paths().resolve(folder);
        try {
            return Arrays.stream(fs.listStatus(path))
                    .filter(FileStatus::isFile)
                    .map(file -> new Stored(
                            folder + "/" + file.getPath().getName(),
                            file.getLen(),
                            Instant.ofEpochMilli(file.getModificationTime())))
                    .toList();
        } catch (FileNotFoundException none) {
            return List.of();
        } catch (IOException e) {
            throw TableFiles.failure("list", path, e);
        }
    }

    /** The version files, expired or not, by number. */
    public NavigableMap<Long, Stored> versions() {
        NavigableMap<Long, Stored> versions = new TreeMap<>();
        for (Stored file : list(TablePaths.METADATA)) {
            Matcher name = VersionLog.VERSION_NAME.matcher(file.path().substring(TablePaths.METADATA.length() + 1));
            if (name.matches()) {
                versions.put(Long.parseLong(name.group(1)), file);
            }
        }
        return versions;
    }

    /** The temporary files of writers that died while publishing a version. */
    public List<Stored> unpublishedVersions() {
        return list(TablePaths.METADATA).stream()
                .filter(file -> file.path().endsWith(".tmp"))
                .toList();
    }

    /** Reads a version file even if it has expired. */
    public TableVersion version(long number) {
        return new VersionLog(store.files())
                .read(number)
                .orElseThrow(() -> FileErrors.missing(store.files().name(TablePaths.versionFile(number))));
    }

    /** The size of a file on any storage; empty if there is none. */
    public OptionalLong size(Path path) {
        try {
            return OptionalLong.of(
                    FileSystems.of(path, store.conf()).getFileStatus(path).getLen());
        } catch (FileNotFoundException none) {
            return OptionalLong.empty();
        } catch (IOException e) {
            throw TableFiles.failure("look for", path, e);
        }
    }

    /**
     * Deletes files in parallel. If the method returns, all of them are gone. A file that was already gone is not an
     * error.
     */
    public void delete(Collection<String> relative) {
        deleteAll(relative.stream().map(store.paths()::resolve).toList());
    }

    void deleteAll(List<Path> files) {
        if (!BulkDelete.tryDelete(fs, new Path(store.paths().root()), files)) {
            ParallelReads.forEach(files, this::delete, (path, deleted) -> {});
        }
    }

    private boolean delete(Path path) {
        try {
            boolean deleted = fs.delete(path, false);
            if (!deleted && fs.exists(path)) {
                throw new IOException("the file system refused");
            }
            return deleted;
        } catch (FileNotFoundException gone) {
            return false;
        } catch (IOException e) {
            throw TableFiles.failure("delete", path, e);
        }
    }
}
