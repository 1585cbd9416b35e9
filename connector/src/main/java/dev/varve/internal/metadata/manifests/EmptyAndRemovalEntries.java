package dev.varve.internal.metadata.manifests;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.manifests.ManifestEntry.EmptyEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.RemovalEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.WithoutFiles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects removal entries and empty entries, and keeps at most one for each partition. */
public final class EmptyAndRemovalEntries {
    private final Map<FragmentPlacement, WithoutFiles> newest = new LinkedHashMap<>();

    /**
     * Adds an entry. If the partition already has one, the newer is kept. Two removal entries are merged: their counts
     * are added and their time ranges are combined.
     */
    public void add(WithoutFiles entry) {
        newest.merge(entry.placement().partitionOnly(), entry, EmptyAndRemovalEntries::combine);
    }

    /**
     * Drops the partition's empty entry unless it is newer than {@code contentVersion}. Call this for each fragment,
     * because a partition that has received rows is no longer empty.
     */
    public void dropEmptyEntryUpTo(FragmentPlacement placement, long contentVersion) {
        if (!newest.isEmpty()) {
            newest.computeIfPresent(
                    placement.partitionOnly(),
                    (partition, entry) ->
                            entry instanceof EmptyEntry && entry.contentVersion() <= contentVersion ? null : entry);
        }
    }

    public List<WithoutFiles> entries() {
        return List.copyOf(newest.values());
    }

    private static WithoutFiles combine(WithoutFiles a, WithoutFiles b) {
        WithoutFiles later = a.contentVersion() > b.contentVersion()
                        || (a.contentVersion() == b.contentVersion() && a instanceof EmptyEntry)
                ? a
                : b;
        if (a instanceof RemovalEntry first && b instanceof RemovalEntry second) {
            return new RemovalEntry(
                    a.placement().covering(b.placement()),
                    first.fragments() + second.fragments(),
                    first.rows() + second.rows(),
                    later.stamp());
        }
        return later;
    }
}
