package dev.varve.internal.maintenance;

import dev.varve.internal.commit.operations.RaiseFloor;
import dev.varve.internal.config.ProtectingProperties;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.storage.FolderListing;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Deletes old versions, and the files that only those versions use.
 *
 * <p>Expiry raises the floor and commits a version ({@link RaiseFloor}) before it deletes files. A concurrent tag,
 * rollback or export pin of an old snapshot either commits before that version, and then expiry sees it and keeps its
 * files, or finds the new floor and fails.
 *
 * <p>Files are deleted in this order: data files, manifests, manifest lists, version files. So after a crash, the
 * version files below the floor still lead to every file that is left, and the next expiry finishes the work.
 */
public final class SnapshotExpiry {
    private static final int VERSIONS_PER_CHECK = 256;
    private static final int VERSIONS_TO_FREE_SPACE = 16;

    /**
     * What was deleted, or would be.
     *
     * @param floor the oldest version that is kept
     * @param dataFiles the number of data files, overlays and deletion files
     */
    public record Result(long floor, int versions, int dataFiles, int manifests, int manifestLists, long bytes) {}

    /** The files that only expired versions use. Each map gives sizes by path. */
    private record UnusedFiles(Map<String, Long> data, Map<String, Long> manifests, Map<String, Long> lists) {}

    private final TableStore store;
    private final FolderListing files;
    private final HistoryPolicy policy;
    private final boolean dryRun;
    private long floor;

    private SnapshotExpiry(TableStore store, HistoryPolicy policy, boolean dryRun) {
        this.store = store;
        this.policy = policy;
        this.dryRun = dryRun;
        files = new FolderListing(store);
    }

    /** Expires the versions that the policy does not keep. Commits nothing if there is nothing to delete. */
    public static Result run(TableStore store, HistoryPolicy policy) {
        return new SnapshotExpiry(store, policy, false).runWithRetries();
    }

    /** What {@link #run} would delete. */
    public static Result preview(TableStore store, HistoryPolicy policy) {
        return new SnapshotExpiry(store, policy, true).runWithRetries();
    }

    private Result runWithRetries() {
        return RetryAfterExpiry.run(store, floorInUse -> {
            TableVersion head = store.latest();
            ProtectingProperties.of(head.definition())
                    .checkFilesMayGo(store.paths().root(), "expire snapshots of");
            floor = policy.floor(store, head, floorInUse.longValue(), Instant.now());
            floorInUse.setValue(floor);
            return expireBelowFloor(head);
        });
    }

    /**
     * Deletes the versions below {@link #floor} and their files. Returns empty, so that the caller starts again, if
     * another expiry has raised the floor further. That expiry may have deleted versions that this one meant to keep.
     * Nor can this one just use the higher floor: until a commit follows that floor, a concurrent tag of a snapshot
     * below it can still succeed, and would lose its files.
     */
    private Optional<Result> expireBelowFloor(TableVersion head) {
        NavigableMap<Long, FolderListing.Stored> versions = files.versions().headMap(floor, false);
        if (versions.isEmpty()) {
            return Optional.of(new Result(floor, 0, 0, 0, 0, 0));
        }
        List<String> versionFiles =
                versions.values().stream().map(FolderListing.Stored::path).toList();
        ReachableFiles expired = ReachableFiles.ofExpired(store, versions.keySet());
        TableVersion committed = dryRun
                ? head
                : ReclaimingCommit.run(store, head, new RaiseFloor(floor), () -> freeSpace(head, versionFiles));
        UnusedFiles unused = unusedFiles(expired, ReachableFiles.ofKept(store, floor, committed.version()));
        if (store.floor() > floor) {
            return Optional.empty();
        }
        if (!dryRun) {
            Stream.of(unused.data, unused.manifests, unused.lists).forEach(kind -> files.delete(kind.keySet()));
            deleteVersions(committed, versionFiles);
        }
        long bytes = Stream.of(unused.data, unused.manifests, unused.lists)
                        .flatMap(kind -> kind.values().stream())
                        .mapToLong(Long::longValue)
                        .sum()
                + versions.values().stream()
                        .mapToLong(FolderListing.Stored::size)
                        .sum();
        return Optional.of(new Result(
                floor, versions.size(), unused.data.size(), unused.manifests.size(), unused.lists.size(), bytes));
    }

    /**
     * Frees space when the disk is too full to commit, by deleting a few of the oldest version files early. It does so
     * only if the floor file already declares them expired. A concurrent tag is not harmed, since it needs the
     * snapshot's manifests and data files but not the version file. If this expiry then fails, the files that only
     * these versions named are left as orphans.
     */
    private void freeSpace(TableVersion head, List<String> versionFiles) {
        if (store.floor() >= floor) {
            deleteVersions(head, versionFiles.subList(0, Math.min(versionFiles.size(), VERSIONS_TO_FREE_SPACE)));
        }
    }

    private static UnusedFiles unusedFiles(ReachableFiles expired, ReachableFiles kept) {
        Map<String, Long> lists = unusedMetadataFiles(
                expired.lists().values().stream(), kept.lists().keySet());
        Map<String, Long> manifests = unusedMetadataFiles(
                expired.manifests().values().stream().map(ManifestFile::file),
                kept.manifests().keySet());
        Map<String, Long> data = new HashMap<>();
        expired.forEachFile(manifest -> manifests.containsKey(manifest.file().path()), file -> {
            if (!file.imported() && isDirectlyIn(TablePaths.DATA, file.path())) {
                data.put(file.path(), file.size());
            }
        });
        if (!data.isEmpty()) {
            kept.forEachFile(manifest -> true, file -> data.remove(file.path()));
        }
        return new UnusedFiles(data, manifests, lists);
    }

    private static Map<String, Long> unusedMetadataFiles(Stream<FileRef> expired, Set<String> kept) {
        return expired.filter(file -> !kept.contains(file.path()) && isDirectlyIn(FolderListing.MANIFESTS, file.path()))
                .collect(Collectors.toMap(FileRef::path, FileRef::size));
    }

    /**
     * Whether a path lies directly in a folder. Expiry deletes a file only from the folder in which Varve writes that
     * kind of file, so damaged metadata cannot make it delete anything else.
     */
    private static boolean isDirectlyIn(String folder, String path) {
        return path.startsWith(folder + "/") && path.lastIndexOf('/') == folder.length();
    }

    /**
     * Deletes version files, and checks before each batch that the table is still the same one. A new table at this
     * location would reuse the names of version files, though not the names of other files.
     */
    private void deleteVersions(TableVersion committed, List<String> paths) {
        for (int from = 0; from < paths.size(); from += VERSIONS_PER_CHECK) {
            if (store.latestIfExists()
                    .filter(now -> now.uuid().equals(committed.uuid()))
                    .isEmpty()) {
                throw TableStore.replaced(store.paths().root());
            }
            files.delete(paths.subList(from, Math.min(paths.size(), from + VERSIONS_PER_CHECK)));
        }
    }
}
