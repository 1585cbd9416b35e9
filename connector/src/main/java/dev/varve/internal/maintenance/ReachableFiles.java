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

/** The snapshots, manifest lists and manifests that some versions lead to, through their refs and their exports. */
public final class ReachableFiles {
    /** Hears of a file, by its path from the root, that is absent or damaged. What it leads to is then left out. */
    public interface OnDamage {
        OnDamage FAIL = (path, damage) -> {
            throw damage;
        };
        OnDamage SKIP = (path, damage) -> {};

        void found(String path, VarveException damage);
    }

    private record Read<T>(@Nullable T content, @Nullable VarveException damage) {}

    private final TableStore store;
    private final OnDamage onDamage;
    private final NavigableMap<Long, Snapshot> snapshots = new TreeMap<>();
    private final Map<String, FileRef> lists = new HashMap<>();
    private final Map<String, ManifestFile> manifests = new LinkedHashMap<>();

    /** Reads from storage, so that damage is seen and history does not crowd the cache. {@code visitor} gets each version in turn. */
    public ReachableFiles(
            TableStore table, Collection<Long> versions, OnDamage onDamage, Consumer<TableVersion> visitor) {
        store = table.uncached();
        this.onDamage = onDamage;
        List<Snapshot> distinct = new ArrayList<>();
        read(List.copyOf(versions), TablePaths::versionFile, new FolderListing(store)::version, (number, version) -> {
            visitor.accept(version);
            held(version).forEach(snapshot -> {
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

    /** What the versions from {@code first} to {@code last} reach, all of which must be readable. */
    static ReachableFiles ofKept(TableStore store, long first, long last) {
        return new ReachableFiles(store, range(first, last), OnDamage.FAIL, version -> {});
    }

    /** What is left of expired versions, which an expiry may have begun to delete. */
    static ReachableFiles ofExpired(TableStore store, Collection<Long> versions) {
        return new ReachableFiles(store, versions, OnDamage.SKIP, version -> {});
    }

    public static List<Long> range(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }

    /** The snapshots that a version keeps alive. */
    static Stream<Snapshot> held(TableVersion version) {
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

    /** Opens the manifests that {@code wanted} accepts. */
    public void forEachManifest(
            Predicate<ManifestFile> wanted, BiConsumer<ManifestFile, List<EntryWithStats>> visitor) {
        read(
                manifests.values().stream().filter(wanted).toList(),
                manifest -> manifest.file().path(),
                store::entries,
                visitor);
    }

    /** Visits every file of the wanted manifests' fragments and changes, perhaps more than once. */
    void forEachFile(Predicate<ManifestFile> wanted, Consumer<FragmentFiles.Listed> visitor) {
        forEachManifest(wanted, (manifest, entries) -> files(entries).forEach(visitor));
    }

    static Stream<FragmentFiles.Listed> files(List<EntryWithStats> entries) {
        return EntryWithStats.withFiles(entries)
                .flatMap(entry -> entry.files().all().stream());
    }

    private <S, T> void read(List<S> sources, Function<S, String> path, Function<S, T> load, BiConsumer<S, T> use) {
        ParallelReads.forEach(
                sources,
                source -> {
                    try {
                        return new Read<T>(load.apply(source), null);
                    } catch (VarveException e) {
                        if (!TableFault.isDamage(e)) {
                            throw e;
                        }
                        return new Read<T>(null, e);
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
