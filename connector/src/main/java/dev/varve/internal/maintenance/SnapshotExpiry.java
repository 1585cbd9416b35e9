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
 * Removes old versions, and the files that only they reach.
 *
 * <p>It raises the floor and commits before it deletes, so every tag, rollback or pin of an older snapshot is either part
 * of what it keeps or fails. It deletes a file only after all the doomed files that this one names, so whatever a crash
 * leaves can still be found from the version files below the floor, and the next expiry finishes the work.
 */
public final class SnapshotExpiry {
    private static final int VERSIONS_PER_CHECK = 256;
    private static final int VERSIONS_TO_MAKE_ROOM = 16;

    /**
     * What was deleted, or would be.
     *
     * @param floor the oldest version that is kept
     * @param dataFiles with overlays and deletion files
     */
    public record Result(long floor, int versions, int dataFiles, int manifests, int manifestLists, long bytes) {}

    /** Sizes by path, for each kind of file. */
    private record Doomed(Map<String, Long> data, Map<String, Long> manifests, Map<String, Long> lists) {}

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

    /** Commits nothing if there is nothing to delete. */
    public static Result run(TableStore store, HistoryPolicy policy) {
        return new SnapshotExpiry(store, policy, false).untilUndisturbed();
    }

    /** What {@link #run} would delete. */
    public static Result preview(TableStore store, HistoryPolicy policy) {
        return new SnapshotExpiry(store, policy, true).untilUndisturbed();
    }

    private Result untilUndisturbed() {
        return RetryAfterExpiry.run(store, reliedOn -> {
            TableVersion head = store.latest();
            ProtectingProperties.of(head.definition())
                    .checkFilesMayGo(store.paths().root(), "expire snapshots of");
            floor = policy.floor(store, head, reliedOn.longValue(), Instant.now());
            reliedOn.setValue(floor);
            return expireBelowFloor(head);
        });
    }

    /**
     * Empty if another expiry has raised the floor further. This one must then start again: files may be deleted under a floor
     * only after a commit has followed that floor, or a tag that is being created could lose its files.
     */
    private Optional<Result> expireBelowFloor(TableVersion head) {
        NavigableMap<Long, FolderListing.Stored> versions = files.versions().headMap(floor, false);
        if (versions.isEmpty()) {
            return Optional.of(new Result(floor, 0, 0, 0, 0, 0));
        }
        List<String> versionFiles =
                versions.values().stream().map(FolderListing.Stored::path).toList();
        ReachableFiles expired = ReachableFiles.ofExpired(store, versions.keySet());
        TableVersion barrier = dryRun
                ? head
                : ReclaimingCommit.run(store, head, new RaiseFloor(floor), () -> makeRoom(head, versionFiles));
        Doomed doomed = doomed(expired, ReachableFiles.ofKept(store, floor, barrier.version()));
        if (store.floor() > floor) {
            return Optional.empty();
        }
        if (!dryRun) {
            Stream.of(doomed.data, doomed.manifests, doomed.lists).forEach(kind -> files.delete(kind.keySet()));
            deleteVersions(barrier, versionFiles);
        }
        long bytes = Stream.of(doomed.data, doomed.manifests, doomed.lists)
                        .flatMap(kind -> kind.values().stream())
                        .mapToLong(Long::longValue)
                        .sum()
                + versions.values().stream()
                        .mapToLong(FolderListing.Stored::size)
                        .sum();
        return Optional.of(new Result(
                floor, versions.size(), doomed.data.size(), doomed.manifests.size(), doomed.lists.size(), bytes));
    }

    /**
     * Deletes the oldest version files ahead of their turn, once the floor has declared them expired. A tag that is under way
     * needs only the files that they name. If the expiry then stops, some of those are left as orphans.
     */
    private void makeRoom(TableVersion head, List<String> versionFiles) {
        if (store.floor() >= floor) {
            deleteVersions(head, versionFiles.subList(0, Math.min(versionFiles.size(), VERSIONS_TO_MAKE_ROOM)));
        }
    }

    private static Doomed doomed(ReachableFiles expired, ReachableFiles kept) {
        Map<String, Long> lists =
                onlyIn(expired.lists().values().stream(), kept.lists().keySet());
        Map<String, Long> manifests = onlyIn(
                expired.manifests().values().stream().map(ManifestFile::file),
                kept.manifests().keySet());
        Map<String, Long> data = new HashMap<>();
        expired.forEachFile(manifest -> manifests.containsKey(manifest.file().path()), file -> {
            if (!file.imported() && isIn(TablePaths.DATA, file.path())) {
                data.put(file.path(), file.size());
            }
        });
        if (!data.isEmpty()) {
            kept.forEachFile(manifest -> true, file -> data.remove(file.path()));
        }
        return new Doomed(data, manifests, lists);
    }

    private static Map<String, Long> onlyIn(Stream<FileRef> expired, Set<String> kept) {
        return expired.filter(file -> !kept.contains(file.path()) && isIn(FolderListing.MANIFESTS, file.path()))
                .collect(Collectors.toMap(FileRef::path, FileRef::size));
    }

    /** Whatever damaged metadata names, a file is deleted only where one of its kind is written. */
    private static boolean isIn(String folder, String path) {
        return path.startsWith(folder + "/") && path.lastIndexOf('/') == folder.length();
    }

    /** Unlike all other names, those of versions recur in a table that is created in this one's place. */
    private void deleteVersions(TableVersion barrier, List<String> paths) {
        for (int from = 0; from < paths.size(); from += VERSIONS_PER_CHECK) {
            if (store.latestIfExists()
                    .filter(now -> now.uuid().equals(barrier.uuid()))
                    .isEmpty()) {
                throw TableStore.replaced(store.paths().root());
            }
            files.delete(paths.subList(from, Math.min(paths.size(), from + VERSIONS_PER_CHECK)));
        }
    }
}
