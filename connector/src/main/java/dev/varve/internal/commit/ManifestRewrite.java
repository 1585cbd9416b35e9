package dev.varve.internal.commit;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.FragmentWithChanges;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.metadata.manifests.RemovalEntries;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.types.Schema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Rewrites those of a branch's manifests that must change or are due to be merged. Whenever a fragment's entry is rewritten,
 * all its changes are folded into it, so that a change is always newer than the entry that it applies to.
 */
public final class ManifestRewrite {
    private final VersionBuilder next;
    private final List<ManifestFile> manifests;
    private final Map<Long, List<EntryWithStats>> replacements = new HashMap<>();
    private final Set<ManifestFile> edited = new LinkedHashSet<>();
    private final Map<ManifestFile, List<EntryWithStats>> read = new HashMap<>();
    private boolean everything;
    private boolean forgetEmptyPartitions;

    ManifestRewrite(VersionBuilder next, List<ManifestFile> manifests) {
        this.next = next;
        this.manifests = manifests;
    }

    void replace(ManifestFile holder, long fragmentId, List<EntryWithStats> replacement) {
        edited.add(holder);
        replacements.put(fragmentId, replacement);
    }

    /** Rewrites all manifests as one group, not just those that are due. */
    public void includeAll(boolean forgetEmpty) {
        everything = true;
        forgetEmptyPartitions = forgetEmpty;
    }

    /** The manifests that hold the branch's existing entries afterwards. */
    List<ManifestFile> run() {
        List<List<ManifestFile>> groups = groups();
        Set<ManifestFile> superseded = groups.stream().flatMap(List::stream).collect(Collectors.toSet());
        load(superseded.stream());
        NavigableMap<Long, FragmentPlacement> restated = new TreeMap<>();
        entriesOf(superseded)
                .map(EntryWithStats::entry)
                .filter(entry -> entry.fragment() != null)
                .forEach(entry -> restated.put(entry.fragmentId(), entry.placement()));

        List<ManifestFile> related = manifests.stream()
                .filter(manifest -> manifest.content() == ManifestFile.Content.CHANGES && manifest.mayHoldAny(restated))
                .toList();
        load(related.stream());
        Map<Long, List<EntryWithStats>> changes = new HashMap<>();
        for (ManifestFile manifest : related) {
            entriesOf(List.of(manifest))
                    .filter(change -> restated.containsKey(change.entry().fragmentId()))
                    .forEach(change -> {
                        changes.computeIfAbsent(change.entry().fragmentId(), id -> new ArrayList<>())
                                .add(change);
                        if (superseded.add(manifest)) {
                            groups.add(List.of(manifest));
                        }
                    });
        }

        List<ManifestFile> result = new ArrayList<>(manifests);
        result.removeAll(superseded);
        for (List<ManifestFile> group : groups) {
            next.staged().writeManifests(carry(group, changes)).forEach(draft -> result.add(next.list(draft)));
        }
        return result;
    }

    private List<List<ManifestFile>> groups() {
        List<List<ManifestFile>> groups =
                new ArrayList<>(everything ? List.of(manifests) : ManifestMergePolicy.due(manifests));
        Set<ManifestFile> alone = new LinkedHashSet<>(edited);
        for (List<ManifestFile> group : groups) {
            if (!everything && group.get(0).content() == ManifestFile.Content.CHANGES) {
                alone.addAll(ManifestMergePolicy.foldTargets(group, manifests));
            }
        }
        groups.forEach(group -> group.forEach(alone::remove));
        alone.forEach(manifest -> groups.add(List.of(manifest)));
        return groups;
    }

    private List<EntryWithStats> carry(List<ManifestFile> group, Map<Long, List<EntryWithStats>> folded) {
        Schema schema = next.definition().layout().schema();
        List<EntryWithStats> carried = new ArrayList<>();
        RemovalEntries vacancies = new RemovalEntries();
        entriesOf(group).forEach(each -> {
            ManifestEntry entry = each.entry();
            if (!entry.hasFiles()) {
                vacancies.add(entry.carried());
            } else if (entry.fragment() != null) {
                List<EntryWithStats> replacement = replacements.get(entry.fragmentId());
                carried.addAll(
                        replacement != null
                                ? replacement
                                : List.of(new FragmentWithChanges(
                                                each, folded.getOrDefault(entry.fragmentId(), List.of()))
                                        .folded(schema)));
            } else if (!folded.containsKey(entry.fragmentId())) {
                carried.add(new EntryWithStats(entry.carried(), each.stats()));
            }
        });
        carried.forEach(each ->
                vacancies.supersede(each.entry().placement(), each.entry().contentVersion()));
        List<ManifestEntry> vacant =
                forgetEmptyPartitions ? discreet(vacancies.entries(), carried) : vacancies.entries();
        vacant.forEach(entry -> carried.add(EntryWithStats.bare(entry)));
        return carried;
    }

    /** The markers that share a partition with fragments, each saying no more of values and times than those do. */
    private static List<ManifestEntry> discreet(List<ManifestEntry> vacant, List<EntryWithStats> fragments) {
        Map<FragmentPlacement, FragmentPlacement> occupied = FragmentPlacement.byPartition(
                fragments.stream().map(each -> each.entry().placement()));
        List<ManifestEntry> kept = new ArrayList<>();
        for (ManifestEntry entry : vacant) {
            FragmentPlacement placement = occupied.get(entry.placement().partitionOnly());
            if (placement != null) {
                kept.add(
                        entry.removed() == null
                                ? entry
                                : ManifestEntry.marker(placement, entry.removed(), entry.stamp()));
            }
        }
        return kept;
    }

    private void load(Stream<ManifestFile> wanted) {
        ParallelReads.forEach(
                wanted.filter(manifest -> !read.containsKey(manifest)).toList(), next.store()::entries, read::put);
    }

    private Stream<EntryWithStats> entriesOf(Collection<ManifestFile> loaded) {
        return loaded.stream().flatMap(manifest -> Objects.requireNonNull(read.get(manifest)).stream());
    }
}
