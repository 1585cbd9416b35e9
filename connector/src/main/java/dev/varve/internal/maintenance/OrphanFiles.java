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
 * Finds the files that no version names: those of failed jobs and of commits that lost.
 *
 * <p>It looks only at the files directly in the folders that Varve writes to. So it never enters another table, whether
 * that lies beside this one or within it.
 */
public final class OrphanFiles {
    /** A running job's files are named by no version either. With this age, a removal makes no such job fail. */
    public static final Duration DEFAULT_AGE = Duration.ofDays(3);

    /** Files that no version up to {@code head} names. */
    private record Unnamed(List<FolderListing.Stored> files, TableVersion head) {}

    private OrphanFiles() {}

    /**
     * Deletes the orphans that were last modified before a time, and returns them. It first commits a fence, so a running job
     * that wrote one of them either commits before it and keeps its files, or fails.
     */
    public static List<FolderListing.Stored> remove(TableStore store, Instant olderThan) {
        TableVersion start = store.latest();
        ProtectingProperties.of(start.definition())
                .checkFilesMayGo(store.paths().root(), "remove orphan files of");
        List<FolderListing.Stored> old = removable(store, start, olderThan);
        if (old.isEmpty()) {
            return old;
        }
        Unnamed chosen = unnamed(store, old, 0);
        if (chosen.files().isEmpty()) {
            return List.of();
        }
        long cutoff =
                chosen.files().stream().mapToLong(OrphanFiles::begun).max().orElseThrow();
        ReclaimingCommit.run(store, chosen.head(), new FenceOrphans(cutoff), () -> makeRoom(store, chosen));
        return deleteUnlessNamedSince(store, chosen.files(), chosen.head());
    }

    /** What {@link #remove} would delete. */
    public static List<FolderListing.Stored> preview(TableStore store, Instant olderThan) {
        return amongAllVersions(store, removable(store, store.latest(), olderThan));
    }

    /** The orphans that were last modified before a time, by path. It fails if any kept metadata is unreadable. */
    public static List<FolderListing.Stored> find(TableStore store, Instant olderThan) {
        return amongAllVersions(store, listed(store, olderThan));
    }

    private static List<FolderListing.Stored> amongAllVersions(TableStore store, List<FolderListing.Stored> files) {
        return files.isEmpty() ? files : unnamed(store, files, 0).files();
    }

    /** A file whose name puts it in the future stays, so that the fence stops no writer that starts after it. */
    private static List<FolderListing.Stored> removable(TableStore store, TableVersion version, Instant olderThan) {
        ProtectingProperties protections = ProtectingProperties.of(version.definition());
        if (protections.keepsAllFiles()) {
            return List.of();
        }
        Duration age = protections.minimumOrphanAge();
        List<FolderListing.Stored> old = listed(
                store,
                age.isZero()
                        ? olderThan
                        : Collections.min(List.of(olderThan, Instant.now().minus(age))));
        long now = Micros.of(Instant.now());
        return old.stream().filter(file -> begun(file) <= now).toList();
    }

    /** Listing comes before the versions are read, so that a file which is committed meanwhile is seen to be in use. */
    private static List<FolderListing.Stored> listed(TableStore store, Instant olderThan) {
        FolderListing files = new FolderListing(store);
        return Stream.of(files.list(TablePaths.DATA), files.list(FolderListing.MANIFESTS), files.unpublishedVersions())
                .flatMap(List::stream)
                .filter(file -> file.modified().isBefore(olderThan) && couldBeOurs(name(file.path())))
                .sorted(Comparator.comparing(FolderListing.Stored::path))
                .toList();
    }

    /** With no space for the fence, age alone must do for the files that are older than any job is taken to run. */
    private static void makeRoom(TableStore store, Unnamed chosen) {
        Instant abandoned = Instant.now().minus(DEFAULT_AGE);
        deleteUnlessNamedSince(
                store,
                chosen.files().stream()
                        .filter(file -> file.modified().isBefore(abandoned))
                        .toList(),
                chosen.head());
    }

    private static List<FolderListing.Stored> deleteUnlessNamedSince(
            TableStore store, List<FolderListing.Stored> files, TableVersion seen) {
        Unnamed orphans = unnamed(store, files, seen.version() + 1);
        if (!orphans.head().uuid().equals(seen.uuid())) {
            throw TableStore.replaced(store.paths().root());
        }
        new FolderListing(store)
                .delete(orphans.files().stream().map(FolderListing.Stored::path).toList());
        return orphans.files();
    }

    /** Those of some files that no version from {@code first} on names. */
    private static Unnamed unnamed(TableStore store, List<FolderListing.Stored> files, long first) {
        return RetryAfterExpiry.read(store, floor -> {
            Set<String> unused =
                    files.stream().map(file -> name(file.path())).collect(Collectors.toCollection(HashSet::new));
            if (first < floor) {
                // Until an expiry has committed, a version below its floor may yet be tagged. Once it has begun
                // to delete one, any such tag is in the newest version, which is why that is read afterwards.
                strike(
                        ReachableFiles.ofExpired(
                                store,
                                new FolderListing(store)
                                        .versions()
                                        .subMap(first, floor)
                                        .keySet()),
                        unused);
            }
            TableVersion head = store.latest();
            head.checkWritable(store.paths().root());
            strike(ReachableFiles.ofKept(store, Math.max(first, floor), head.version()), unused);
            return new Unnamed(
                    files.stream()
                            .filter(file -> unused.contains(name(file.path())))
                            .toList(),
                    head);
        });
    }

    /** A name without a time needs no fence: the file is of another program, or of use only to one attempt to commit. */
    private static long begun(FolderListing.Stored file) {
        return TablePaths.begun(file.path()).orElse(0);
    }

    private static void strike(ReachableFiles reach, Set<String> unused) {
        reach.lists().keySet().forEach(path -> unused.remove(name(path)));
        reach.manifests().keySet().forEach(path -> unused.remove(name(path)));
        reach.forEachFile(manifest -> true, file -> unused.remove(name(file.path())));
    }

    /** Names are unique, so comparing only them protects a file however its path is spelled, an imported one too. */
    private static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT);
    }

    /** Hidden files are the storage's own, such as checksums and the markers of folders. */
    private static boolean couldBeOurs(String name) {
        return !name.startsWith(".") && !name.startsWith("_") && !name.contains("\\");
    }
}
