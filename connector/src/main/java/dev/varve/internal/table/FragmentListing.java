package dev.varve.internal.table;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.manifests.EmptyAndRemovalEntries;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.storage.TableStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * The fragments of a snapshot that a scope may match.
 *
 * @param fragments by ascending id
 * @param empties the empty entries and removal entries whose placement the scope may match, at most one for each
 *     partition. An empty entry has no time ranges, so a scope that tests times never finds it.
 * @param fragmentsSkipped including those in skipped manifests
 */
public record FragmentListing(
        List<LiveFragment> fragments,
        List<EmptyPartitionRecord> empties,
        int manifestsRead,
        int manifestsSkipped,
        int fragmentsSkipped) {

    /** Reads manifests in parallel, but calls {@code scope} only on the caller's thread. */
    public static FragmentListing of(TableStore store, Snapshot snapshot, ScanScope scope) {
        List<ManifestFile> all = store.manifests(snapshot);
        List<ManifestFile> read = all.stream()
                .filter(manifest -> scope.mayMatch(manifest.bounds()))
                .toList();
        List<LiveFragment> fragments = new ArrayList<>();
        EmptyAndRemovalEntries emptyAndRemovalEntries = new EmptyAndRemovalEntries();
        ManifestWalk.over(
                store,
                read,
                entry -> scope.mayMatch(entry.placement()),
                (fragment, manifest) -> {
                    if (fragment.fragment().liveRows() > 0 && scope.mayMatch(fragment)) {
                        fragments.add(fragment);
                    }
                },
                emptyAndRemovalEntries::add);
        fragments.sort(Comparator.comparingLong(fragment -> fragment.fragment().id()));
        long previous = -1;
        for (LiveFragment fragment : fragments) {
            if (fragment.fragment().id() == previous) {
                throw FileErrors.corrupt(
                        store.files()
                                .name(Objects.requireNonNull(snapshot.manifestList())
                                        .path()),
                        "its manifests list " + fragment + " twice");
            }
            previous = fragment.fragment().id();
            emptyAndRemovalEntries.dropEmptyEntryUpTo(fragment.placement(), fragment.contentVersion());
        }
        long listed = all.stream()
                .filter(manifest -> manifest.content() == ManifestFile.Content.DATA)
                .mapToLong(manifest -> manifest.counts().liveFiles())
                .sum();
        return new FragmentListing(
                Collections.unmodifiableList(fragments),
                emptyAndRemovalEntries.entries().stream()
                        .map(EmptyPartitionRecord::of)
                        .toList(),
                read.size(),
                all.size() - read.size(),
                Math.toIntExact(listed - fragments.size()));
    }
}
