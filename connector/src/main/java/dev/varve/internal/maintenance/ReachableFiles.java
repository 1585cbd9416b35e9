package dev.varve.internal.maintenance;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.storage.FolderListing;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The snapshots, manifest lists and manifests that some versions use, through their refs and their export pins. */
public final class ReachableFiles {
    /**
     * Is told about each missing or damaged file, by its path relative to the table's root. The files that only the
     * damaged one names are then left out.
     */
    public interface OnDamage {
        OnDamage FAIL = (path, damage) -> {
            throw damage;
        };
        OnDamage SKIP = (path, damage) -> {};

        void found(String path, VarveException damage);
    }

    private record ReadResult<T>(
            @Nullable T content, @Nullable VarveException damage) {}

    private final TableStore store;
    private final OnDamage onDamage;
    private final NavigableMap<Long, Snapshot> snapshots = new TreeMap<>();
    private final Map<String, FileRef> lists = new HashMap<>();
    private final Map<String, ManifestFile> manifests = new LinkedHashMap<>();

    /**
     * Reads the versions and their manifest lists, and passes each version in turn to {@code visitor}. It bypasses the
     * cache, so that it notices damaged files and does not fill the cache with old versions.
     */
    public ReachableFiles(
            TableStore table, Collection<Long> versions, OnDamage onDamage, Consumer<TableVersion> visitor) {
        store = table.uncached();
        this.onDamage = onDamage;
        List<Snapshot> distinct = new ArrayList<>();
        read(List.copyOf(versions), TablePaths::versionFile, new FolderListing(store)::version, (number, version) -> {
            visitor.accept(version);
            snapshotsOf(version).forEach(snapshot -> {
                snapshots.put(snapshot.id(), snapshot);
                FileRef list = snapshot.manifestList();
                if (list != null && lists.putIfAbsent(list.path(), list) == null) {
                    distinct.add(snapshot);
                }
            });
        });
        read(
                distinct,
                snapshot -> requireNonNull(snapshot.manifestList()).path(),
                store::manifests,
                (snapshot, listed) -> listed.forEach(
                        manifest -> manifests.putIfAbsent(manifest.file().path(), manifest)));
    }

    /** The files of the versions from {@code first} to {@code last}. Fails if any of their metadata is unreadable. */
    static ReachableFiles ofKept(TableStore store, long first, long last) {
        return new ReachableFiles(store, range(first, last), OnDamage.FAIL, version -> {});
    }

    /** The files of expired versions. Unreadable metadata is skipped, because an expiry may have begun to delete it. */
    static ReachableFiles ofExpired(TableStore store, Collection<Long> versions) {
        return new ReachableFiles(store, versions, OnDamage.SKIP, version -> {});
    }

    public static List<Long> range(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }

    /** The snapshots that a version's refs and export pins point to. */
    static Stream<Snapshot> snapshotsOf(TableVersion version) {
        return Stream.concat(version.refs().values().stream().map(Ref::snapshot), version.exports().values().stream());
    }

    Collection<Snapshot> snapshots() {
        return snapshots.values();
    }

    Map<String, FileRef> lists() {
        return lists;
    }

    Map<String, ManifestFile> manifests() {
        return manifests;
    }

    /** Reads each manifest that {@code wanted} accepts, and passes its entries to {@code visitor}. */
    public void forEachManifest(
            Predicate<ManifestFile> wanted, BiConsumer<ManifestFile, List<EntryWithStats>> visitor) {
        read(
                manifests.values().stream().filter(wanted).toList(),
                manifest -> manifest.file().path(),
                store::entries,
                visitor);
    }

    /** Visits every file that the wanted manifests name. A file may be visited more than once. */
    void forEachFile(Predicate<ManifestFile> wanted, Consumer<FragmentFiles.Listed> visitor) {
        forEachManifest(wanted, (manifest, entries) -> files(entries).forEach(visitor));
    }

    static Stream<FragmentFiles.Listed> files(List<EntryWithStats> entries) {
        return EntryWithStats.withFiles(entries).flatMap(entry -> entry.files().all().stream());
    }

    private <S, T> void read(List<S> sources, Function<S, String> path, Function<S, T> load, BiConsumer<S, T> use) {
        ParallelReads.forEach(
                sources,
                source -> {
                    try {
                        return new ReadResult<T>(load.apply(source), null);
                    } catch (VarveException e) {
                        if (!TableFault.isDamage(e)) {
                            throw e;
                        }
                        return new ReadResult<T>(null, e);
                    }
                },
                (source, read) -> {
                    if (read.damage() != null) {
                        onDamage.found(path.apply(source), read.damage());
                    } else {
                        use.accept(source, requireNonNull(read.content()));
                    }
                });
    }
}
