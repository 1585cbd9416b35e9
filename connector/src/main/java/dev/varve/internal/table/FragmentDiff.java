package dev.varve.internal.table;

import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.FragmentWithChanges;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.storage.TableStore;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fragment whose files differ between two snapshots.
 *
 * @param before absent if only the second has it
 * @param after absent if only the first has it
 */
public record FragmentDiff(
        long id, @Nullable LiveFragment before, @Nullable LiveFragment after) {

    /**
     * Finds the fragments that differ between any two snapshots of a table, by ascending id. It starts from the
     * manifests that the snapshots do not share, so the cost depends on the size of the change. The scope filters only
     * manifests and placements, not whole fragments.
     */
    public static List<FragmentDiff> between(TableStore store, Snapshot before, Snapshot after, ScanScope scope) {
        List<ManifestFile> first = store.manifests(before);
        List<ManifestFile> second = store.manifests(after);
        List<ManifestFile> unshared = Stream.concat(onlyIn(first, second), onlyIn(second, first))
                .filter(manifest -> scope.mayMatch(manifest.bounds()))
                .toList();
        NavigableMap<Long, FragmentPlacement> candidates = new TreeMap<>();
        ParallelReads.forEach(unshared, store::entries, (manifest, entries) -> {
            for (EntryWithStats each : entries) {
                if (each.entry() instanceof ManifestEntry.WithFiles entry && scope.mayMatch(entry.placement())) {
                    candidates.put(entry.fragmentId(), entry.placement());
                }
            }
        });
        Map<Long, FragmentWithChanges> old =
                FragmentLookup.of(store, first, candidates).fragments();
        Map<Long, FragmentWithChanges> current =
                FragmentLookup.of(store, second, candidates).fragments();
        return candidates.keySet().stream()
                .map(id -> new FragmentDiff(id, old.get(id), current.get(id)))
                .filter(diff -> !diff.gained().isEmpty() || !diff.lost().isEmpty())
                .toList();
    }

    /** The files that only the second snapshot has. */
    public FragmentFiles gained() {
        return filesOf(after).minus(filesOf(before));
    }

    /** The files that only the first snapshot has. */
    public FragmentFiles lost() {
        return filesOf(before).minus(filesOf(after));
    }

    private static FragmentFiles filesOf(@Nullable LiveFragment fragment) {
        return fragment == null ? FragmentFiles.NONE : fragment.fragment().files();
    }

    private static Stream<ManifestFile> onlyIn(List<ManifestFile> these, List<ManifestFile> others) {
        Set<FileRef> shared = others.stream().map(ManifestFile::file).collect(Collectors.toSet());
        return these.stream().filter(manifest -> !shared.contains(manifest.file()));
    }
}
