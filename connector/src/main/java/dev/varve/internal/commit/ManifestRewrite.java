package dev.varve.internal.commit;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.manifests.ChangeWithStats;
import dev.varve.internal.metadata.manifests.EmptyAndRemovalEntries;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.FragmentWithChanges;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.ChangeEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.RemovalEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.WithoutFiles;
import dev.varve.internal.metadata.manifests.ManifestFile;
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
 * Rewrites the manifests of a branch that have a replaced entry or are due to be merged. When it rewrites a fragment's
 * entry, it folds all the fragment's changes into that entry. A change is therefore always newer than the entry that it
 * applies to.
 */
public final class ManifestRewrite {
    private final VersionBuilder next;
    private final List<ManifestFile> manifests;
    private final Map<Long, List<EntryWithStats>> replacements = new HashMap<>();
    private final Set<ManifestFile> edited = new LinkedHashSet<>();
    private final Map<ManifestFile, List<EntryWithStats>> loadedEntries = new HashMap<>();
    private boolean mergeAll;
    private boolean forgetEmptyPartitions;

    ManifestRewrite(VersionBuilder next, List<ManifestFile> manifests) {
        this.next = next;
        this.manifests = manifests;
    }

    void replace(ManifestFile manifest, long fragmentId, List<EntryWithStats> replacement) {
        edited.add(manifest);
        replacements.put(fragmentId, replacement);
    }

    /** Rewrites all manifests as one group, not just those that are due. */
    public void includeAll(boolean forgetEmpty) {
        mergeAll = true;
        forgetEmptyPartitions = forgetEmpty;
    }

    /** Writes the new manifests, and returns all manifests that now hold the branch's existing entries. */
    List<ManifestFile> run() {
        List<List<ManifestFile>> groups = groups();
        Set<ManifestFile> superseded = groups.stream().flatMap(List::stream).collect(Collectors.toSet());
        load(superseded.stream());
        Map<Long, List<ChangeWithStats>> changes = new HashMap<>();
        NavigableMap<Long, FragmentPlacement> rewrittenFragments = fragmentsIn(superseded);
        List<ManifestFile> changeManifests = manifests.stream()
                .filter(manifest ->
                        manifest.content() == ManifestFile.Content.CHANGES && manifest.mayHoldAny(rewrittenFragments))
                .toList();
        load(changeManifests.stream());
        for (ManifestFile manifest : changeManifests) {
            entriesOf(List.of(manifest)).forEach(each -> {
                if (each.entry() instanceof ChangeEntry change && rewrittenFragments.containsKey(change.fragmentId())) {
                    changes.computeIfAbsent(change.fragmentId(), id -> new ArrayList<>())
                            .add(new ChangeWithStats(change, each.stats()));
                    // The change moves into its fragment's entry, so this manifest must be rewritten without it.
                    if (superseded.add(manifest)) {
                        groups.add(List.of(manifest));
                    }
                }
            });
        }

        List<ManifestFile> result = new ArrayList<>(manifests);
        result.removeAll(superseded);
        for (List<ManifestFile> group : groups) {
            next.staged()
                    .writeManifests(rewrittenEntries(group, changes))
                    .forEach(draft -> result.add(next.list(draft)));
        }
        return result;
    }

    private NavigableMap<Long, FragmentPlacement> fragmentsIn(Collection<ManifestFile> loaded) {
        NavigableMap<Long, FragmentPlacement> fragments = new TreeMap<>();
        entriesOf(loaded).forEach(each -> {
            if (each.entry() instanceof FragmentEntry fragment) {
                fragments.put(fragment.fragmentId(), fragment.placement());
            }
        });
        return fragments;
    }

    /**
     * The manifests to rewrite, in groups that are each merged. A manifest that is not due to be merged forms a group of
     * its own if one of its entries is replaced, or if changes are folded into it.
     */
    private List<List<ManifestFile>> groups() {
        List<List<ManifestFile>> groups =
                new ArrayList<>(mergeAll ? List.of(manifests) : ManifestMergePolicy.groupsToMerge(manifests));
        Set<ManifestFile> alone = new LinkedHashSet<>(edited);
        for (List<ManifestFile> group : groups) {
            if (!mergeAll && group.get(0).content() == ManifestFile.Content.CHANGES) {
                alone.addAll(ManifestMergePolicy.foldTargets(group, manifests));
            }
        }
        groups.forEach(group -> group.forEach(alone::remove));
        alone.forEach(manifest -> groups.add(List.of(manifest)));
        return groups;
    }

    /**
     * The entries of the manifests that replace a group.
     *
     * @param folded by fragment id, the changes that move into their fragment's entry
     */
    private List<EntryWithStats> rewrittenEntries(List<ManifestFile> group, Map<Long, List<ChangeWithStats>> folded) {
        Schema schema = next.definition().structure().schema();
        List<EntryWithStats> rewritten = new ArrayList<>();
        EmptyAndRemovalEntries emptyAndRemovalEntries = new EmptyAndRemovalEntries();
        entriesOf(group).forEach(each -> {
            ManifestEntry entry = each.entry();
            if (entry instanceof WithoutFiles withoutFiles) {
                emptyAndRemovalEntries.add(withoutFiles.carriedOver());
            } else if (entry instanceof FragmentEntry fragment) {
                List<EntryWithStats> replacement = replacements.get(fragment.fragmentId());
                if (replacement != null) {
                    rewritten.addAll(replacement);
                } else {
                    List<ChangeWithStats> changes = folded.getOrDefault(fragment.fragmentId(), List.of());
                    rewritten.add(new FragmentWithChanges(fragment, each.stats(), changes).toSingleEntry(schema));
                }
            } else if (entry instanceof ChangeEntry change && !folded.containsKey(change.fragmentId())) {
                rewritten.add(new EntryWithStats(change.carriedOver(), each.stats()));
            }
        });
        rewritten.forEach(each -> emptyAndRemovalEntries.dropEmptyEntryUpTo(
                each.entry().placement(), each.entry().contentVersion()));
        List<WithoutFiles> entriesWithoutFiles = forgetEmptyPartitions
                ? limitToOccupiedPartitions(emptyAndRemovalEntries.entries(), rewritten)
                : emptyAndRemovalEntries.entries();
        entriesWithoutFiles.forEach(entry -> rewritten.add(EntryWithStats.withoutStats(entry)));
        return rewritten;
    }

    /**
     * Drops the entries of partitions that have no fragment. Each remaining removal entry takes the time ranges of its
     * partition's fragments, so that it reveals nothing about the removed rows.
     */
    private static List<WithoutFiles> limitToOccupiedPartitions(
            List<WithoutFiles> entriesWithoutFiles, List<EntryWithStats> fragments) {
        Map<FragmentPlacement, FragmentPlacement> occupied = FragmentPlacement.byPartition(
                fragments.stream().map(each -> each.entry().placement()));
        List<WithoutFiles> kept = new ArrayList<>();
        for (WithoutFiles entry : entriesWithoutFiles) {
            FragmentPlacement placement = occupied.get(entry.placement().partitionOnly());
            if (placement != null) {
                kept.add(
                        entry instanceof RemovalEntry removal
                                ? new RemovalEntry(placement, removal.fragments(), removal.rows(), removal.stamp())
                                : entry);
            }
        }
        return kept;
    }

    private void load(Stream<ManifestFile> wanted) {
        ParallelReads.forEach(
                wanted.filter(manifest -> !loadedEntries.containsKey(manifest)).toList(),
                next.store()::entries,
                loadedEntries::put);
    }

    private Stream<EntryWithStats> entriesOf(Collection<ManifestFile> loaded) {
        return loaded.stream().flatMap(manifest -> Objects.requireNonNull(loadedEntries.get(manifest)).stream());
    }
}
