package dev.varve.internal.table;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.manifests.ChangeWithStats;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.FragmentWithChanges;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.ChangeEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.storage.TableStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Goes through manifests, and attaches to each fragment the changes that any of them holds. */
final class ManifestWalk {
    private ManifestWalk() {}

    /**
     * Visits the entries that {@code wanted} accepts. It must give the same answer for a fragment and for its changes,
     * or the fragment would be read without them.
     *
     * @param fragments gets each fragment and the manifest that lists it
     * @param emptyAndRemovalEntries gets the entries that have no files
     */
    static void over(
            TableStore store,
            List<ManifestFile> manifests,
            Predicate<ManifestEntry> wanted,
            BiConsumer<FragmentWithChanges, ManifestFile> fragments,
            Consumer<ManifestEntry.WithoutFiles> emptyAndRemovalEntries) {
        Map<Long, List<ChangeWithStats>> changes = new HashMap<>();
        List<ManifestFile> changesFirst = manifests.stream()
                .sorted(Comparator.comparing(manifest -> manifest.content() == ManifestFile.Content.DATA))
                .toList();
        ParallelReads.forEach(changesFirst, store::entries, (manifest, entries) -> {
            for (EntryWithStats each : entries) {
                ManifestEntry entry = each.entry();
                if (!wanted.test(entry)) {
                    continue;
                }
                if (entry instanceof ManifestEntry.WithoutFiles withoutFiles) {
                    emptyAndRemovalEntries.accept(withoutFiles);
                } else if (entry instanceof ChangeEntry change) {
                    changes.computeIfAbsent(change.fragmentId(), id -> new ArrayList<>())
                            .add(new ChangeWithStats(change, each.stats()));
                } else if (entry instanceof FragmentEntry fragment) {
                    FragmentWithChanges merged = new FragmentWithChanges(
                            fragment, each.stats(), changes.getOrDefault(fragment.fragmentId(), List.of()));
                    if (merged.fragment().liveRows() < 0) {
                        throw FileErrors.corrupt(
                                store.files().name(manifest.file().path()),
                                "more rows of " + merged + " are deleted than it has");
                    }
                    fragments.accept(merged, manifest);
                }
            }
        });
    }
}
