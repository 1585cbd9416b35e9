package dev.varve.internal.maintenance;

import dev.varve.internal.commit.operations.FenceOrphans;
import dev.varve.internal.config.ProtectingProperties;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.FolderListing;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.types.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds and deletes orphans: files that no version names, left by failed jobs and by commits that lost a race.
 *
 * <p>No version names the files of a running job either, so age alone cannot make a deletion safe. A removal therefore
 * takes three steps:
 *
 * <ol>
 *   <li>List the old files, and choose those that no version names.
 *   <li>Commit an orphan fence ({@link FenceOrphans}). From then on, a commit that adds one of the chosen files fails.
 *   <li>Read the versions that were committed since step 1, and delete the chosen files that they do not name.
 * </ol>
 *
 * <p>A job that wrote a chosen file thus either commits before the fence and keeps the file, or fails.
 *
 * <p>Only the files directly in Varve's own folders are considered, so the files of another table are safe even if that
 * table lies inside this one's folder.
 */
public final class OrphanFiles {
    /**
     * The default minimum age of an orphan. Jobs are assumed to finish sooner, so the fence makes none of them fail.
     */
    public static final Duration DEFAULT_AGE = Duration.ofDays(3);

    /** Files that no version up to {@code head} names. */
    private record Orphans(List<FolderListing.Stored> files, TableVersion head) {}

    private OrphanFiles() {}

    /** Deletes the orphans that were last modified before {@code olderThan}, and returns them. */
    public static List<FolderListing.Stored> remove(TableStore store, Instant olderThan) {
        TableVersion start = store.latest();
        ProtectingProperties.of(start.definition())
                .checkFilesMayGo(store.paths().root(), "remove orphan files of");
        List<FolderListing.Stored> old = oldEnoughToRemove(store, start, olderThan);
        if (old.isEmpty()) {
            return old;
        }
        Orphans chosen = notNamedFrom(store, old, 0);
        if (chosen.files().isEmpty()) {
            return List.of();
        }
        long cutoff =
                chosen.files().stream().mapToLong(OrphanFiles::timeInName).max().orElseThrow();
        ReclaimingCommit.run(store, chosen.head(), new FenceOrphans(cutoff), () -> freeSpace(store, chosen));
        return deleteUnlessNamedSince(store, chosen.files(), chosen.head());
    }

    /** What {@link #remove} would delete. */
    public static List<FolderListing.Stored> preview(TableStore store, Instant olderThan) {
        return notNamedByAnyVersion(store, oldEnoughToRemove(store, store.latest(), olderThan));
    }

    /**
     * The orphans that were last modified before {@code olderThan}, sorted by path, whether or not the table's
     * properties allow their removal. Fails if the metadata of a kept version is unreadable.
     */
    public static List<FolderListing.Stored> find(TableStore store, Instant olderThan) {
        return notNamedByAnyVersion(store, listOlderThan(store, olderThan));
    }

    private static List<FolderListing.Stored> notNamedByAnyVersion(TableStore store, List<FolderListing.Stored> files) {
        return files.isEmpty() ? files : notNamedFrom(store, files, 0).files();
    }

    /**
     * The files that are old enough to delete, under both {@code olderThan} and the table's properties. A file whose
     * name has a time in the future is left out: a fence at that time would also fail writers that start after the
     * removal.
     */
    private static List<FolderListing.Stored> oldEnoughToRemove(
            TableStore store, TableVersion version, Instant olderThan) {
        ProtectingProperties protections = ProtectingProperties.of(version.definition());
        if (protections.keepsAllFiles()) {
            return List.of();
        }
        Duration age = protections.minimumOrphanAge();
        List<FolderListing.Stored> old = listOlderThan(
                store,
                age.isZero()
                        ? olderThan
                        : Collections.min(List.of(olderThan, Instant.now().minus(age))));
        long now = Micros.of(Instant.now());
        return old.stream().filter(file -> timeInName(file) <= now).toList();
    }

    /**
     * Lists the old files. Callers list first and read the versions afterwards, so that they see a commit that names a
     * file during the listing.
     */
    private static List<FolderListing.Stored> listOlderThan(TableStore store, Instant olderThan) {
        FolderListing files = new FolderListing(store);
        return Stream.of(files.list(TablePaths.DATA), files.list(FolderListing.MANIFESTS), files.unpublishedVersions())
                .flatMap(List::stream)
                .filter(file -> file.modified().isBefore(olderThan) && mayBeVarveFile(name(file.path())))
                .sorted(Comparator.comparing(FolderListing.Stored::path))
                .toList();
    }

    /**
     * Frees space when the disk is too full to commit the fence. Without a fence only age protects a running job, so
     * this deletes only the orphans that are older than {@link #DEFAULT_AGE}.
     */
    private static void freeSpace(TableStore store, Orphans chosen) {
        Instant abandoned = Instant.now().minus(DEFAULT_AGE);
        deleteUnlessNamedSince(
                store,
                chosen.files().stream()
                        .filter(file -> file.modified().isBefore(abandoned))
                        .toList(),
                chosen.head());
    }

    /** Deletes the files that no version after {@code seen} names. Fails if another table has replaced this one. */
    private static List<FolderListing.Stored> deleteUnlessNamedSince(
            TableStore store, List<FolderListing.Stored> files, TableVersion seen) {
        Orphans orphans = notNamedFrom(store, files, seen.version() + 1);
        if (!orphans.head().uuid().equals(seen.uuid())) {
            throw TableStore.replaced(store.paths().root());
        }
        new FolderListing(store)
                .delete(orphans.files().stream().map(FolderListing.Stored::path).toList());
        return orphans.files();
    }

    /** Those of {@code files} that no version from {@code first} on names. */
    private static Orphans notNamedFrom(TableStore store, List<FolderListing.Stored> files, long first) {
        return RetryAfterExpiry.read(store, floor -> {
            Set<String> unused =
                    files.stream().map(file -> name(file.path())).collect(Collectors.toCollection(HashSet::new));
            if (first < floor) {
                // Versions below the floor count too: until the expiry that raised the floor has committed, a
                // concurrent commit may still tag one of their snapshots. They are read before the newest version. If
                // one is already deleted, the expiry has committed, so the newest version has any such tag.
                removeReachable(
                        ReachableFiles.ofExpired(
                                store,
                                new FolderListing(store)
                                        .versions()
                                        .subMap(first, floor)
                                        .keySet()),
                        unused);
            }
            TableVersion head = store.latest();
            store.checkWritable(head);
            removeReachable(ReachableFiles.ofKept(store, Math.max(first, floor), head.version()), unused);
            return new Orphans(
                    files.stream()
                            .filter(file -> unused.contains(name(file.path())))
                            .toList(),
                    head);
        });
    }

    /**
     * The time in the file's name, or 0 if it has none. Such a file needs no fence: either another program wrote it, or
     * only a single commit attempt could have used it.
     */
    private static long timeInName(FolderListing.Stored file) {
        return TablePaths.begun(file.path()).orElse(0);
    }

    private static void removeReachable(ReachableFiles reachable, Set<String> unused) {
        reachable.lists().keySet().forEach(path -> unused.remove(name(path)));
        reachable.manifests().keySet().forEach(path -> unused.remove(name(path)));
        reachable.forEachFile(manifest -> true, file -> unused.remove(name(file.path())));
    }

    /**
     * The file's name without its folder. Varve's file names are unique, so comparing names protects a file however
     * metadata spells its path, even the absolute path of an imported file.
     */
    private static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT);
    }

    /** Hidden files belong to the file system, such as checksums and placeholders for folders. */
    private static boolean mayBeVarveFile(String name) {
        return !name.startsWith(".") && !name.startsWith("_") && !name.contains("\\");
    }
}
