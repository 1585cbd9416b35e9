package dev.varve.internal.maintenance;

import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.storage.FolderListing;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.storage.TableStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds what may still store the values that a purge erased from a branch. Varve does not know that values those were.
 * So it reports everything that uses a file that the purged branch does not use, or a record of an emptied partition in
 * a manifest that that branch does not use.
 */
public final class RemainingCopies {
    public enum Kind {
        BRANCH("Delete the rows there too and purge it, or delete the branch."),
        TAG("Delete the tag."),
        EXPORT("Call drop_export, and then export again."),
        SNAPSHOT("Call expire_snapshots with older_than set to now."),
        IMPORTED_FILE("Delete the file yourself once no snapshot uses it."),
        ORPHAN_FILE("Call remove_orphan_files with older_than set to now.");

        private final String remedy;

        Kind(String remedy) {
            this.remedy = remedy;
        }

        public String remedy() {
            return remedy;
        }
    }

    /**
     * One thing that may store erased values.
     *
     * @param name the name of a ref or an export, the id of a snapshot, or the path of a file
     */
    public record Copy(Kind kind, String name, @Nullable Long snapshotId) {}

    private RemainingCopies() {}

    /** Finds the refs, exports, snapshots and files that may store values which the snapshot {@code purged} lacks. */
    public static List<Copy> find(TableStore store, Snapshot purged) {
        List<Copy> copies = new ArrayList<>(RetryAfterExpiry.read(store, floor -> inHistory(store, purged, floor)));
        OrphanFiles.find(store, Instant.MAX)
                .forEach(file -> copies.add(new Copy(
                        Kind.ORPHAN_FILE, store.paths().resolve(file.path()).toString(), null)));
        return copies;
    }

    private static List<Copy> inHistory(TableStore store, Snapshot purged, long floor) {
        // An interrupted expiry may have left versions below the floor. Their files are still on storage.
        ReachableFiles expired = ReachableFiles.ofExpired(
                store, new FolderListing(store).versions().headMap(floor, false).keySet());
        TableVersion head = store.latest();
        ReachableFiles kept = ReachableFiles.ofKept(store, floor, head.version());
        Set<String> used = new HashSet<>();
        store.manifests(purged).forEach(manifest -> {
            used.add(manifest.file().path());
            ReachableFiles.files(store.entries(manifest)).forEach(file -> used.add(file.path()));
        });
        Set<String> manifestsWithCopies = new HashSet<>();
        Set<String> imported = new TreeSet<>();
        kept.forEachManifest(manifest -> !used.contains(manifest.file().path()), (manifest, entries) -> {
            List<FragmentFiles.Listed> others = ReachableFiles.files(entries)
                    .filter(file -> !used.contains(file.path()))
                    .toList();
            others.stream().filter(FragmentFiles.Listed::imported).forEach(file -> imported.add(file.path()));
            if (!others.isEmpty()
                    || entries.stream().anyMatch(each -> each.entry() instanceof ManifestEntry.WithoutFiles)) {
                manifestsWithCopies.add(manifest.file().path());
            }
        });
        Set<Long> snapshots = new TreeSet<>();
        ParallelReads.forEach(List.copyOf(kept.snapshots()), store.uncached()::manifests, (snapshot, manifests) -> {
            if (manifests.stream()
                    .anyMatch(manifest ->
                            manifestsWithCopies.contains(manifest.file().path()))) {
                snapshots.add(snapshot.id());
            }
        });
        snapshots.removeAll(cleanDescendants(purged, kept.snapshots()));
        List<Copy> copies = new ArrayList<>();
        head.refs()
                .forEach((name, ref) -> copies.add(new Copy(
                        ref.kind() == Ref.Kind.TAG ? Kind.TAG : Kind.BRANCH,
                        name,
                        ref.snapshot().id())));
        head.exports().forEach((name, pin) -> copies.add(new Copy(Kind.EXPORT, name, pin.id())));
        copies.removeIf(copy -> !snapshots.contains(copy.snapshotId()));
        Set<Long> keptIds = kept.snapshots().stream().map(Snapshot::id).collect(Collectors.toSet());
        expired.snapshots().stream()
                .map(Snapshot::id)
                .filter(id -> !keptIds.contains(id))
                .forEach(snapshots::add);
        snapshots.forEach(id -> copies.add(new Copy(Kind.SNAPSHOT, id.toString(), id)));
        imported.forEach(path -> copies.add(new Copy(Kind.IMPORTED_FILE, path, null)));
        return copies;
    }

    /**
     * The ids of {@code purged} and of its descendants, which cannot have the erased values. A rollback or a
     * fast-forward may bring old files back, so it does not count as a descendant. {@code snapshots} must be in
     * ascending order.
     */
    private static Set<Long> cleanDescendants(Snapshot purged, Collection<Snapshot> snapshots) {
        Set<Long> clean = new HashSet<>(Set.of(purged.id()));
        for (Snapshot snapshot : snapshots) {
            if (clean.contains(snapshot.parentId())
                    && !snapshot.wasMadeBy(OperationKind.ROLLBACK, OperationKind.FAST_FORWARD)) {
                clean.add(snapshot.id());
            }
        }
        return clean;
    }
}
