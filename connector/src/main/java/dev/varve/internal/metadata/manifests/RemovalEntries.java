package dev.varve.internal.metadata.manifests;

import dev.varve.internal.metadata.FragmentPlacement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reduces the markers and empty entries among some entries to at most one for each partition. */
public final class RemovalEntries {
    private final Map<FragmentPlacement, ManifestEntry> newest = new LinkedHashMap<>();

    /** Takes a marker or an empty entry. The later of two prevails, and two markers cover each other's times. */
    public void add(ManifestEntry entry) {
        newest.merge(entry.placement().partitionOnly(), entry, RemovalEntries::combine);
    }

    /** Takes note of a fragment: a partition that has been written to since it was computed is no longer empty. */
    public void supersede(FragmentPlacement placement, long contentVersion) {
        if (!newest.isEmpty()) {
            newest.computeIfPresent(
                    placement.partitionOnly(),
                    (partition, entry) ->
                            entry.removed() == null && entry.contentVersion() <= contentVersion ? null : entry);
        }
    }

    public List<ManifestEntry> entries() {
        return List.copyOf(newest.values());
    }

    private static ManifestEntry combine(ManifestEntry a, ManifestEntry b) {
        ManifestEntry later = a.contentVersion() > b.contentVersion()
                        || (a.contentVersion() == b.contentVersion() && a.removed() == null)
                ? a
                : b;
        ManifestEntry.Removed first = a.removed();
        ManifestEntry.Removed second = b.removed();
        if (first == null || second == null) {
            return later;
        }
        return ManifestEntry.marker(
                a.placement().covering(b.placement()),
                new ManifestEntry.Removed(first.fragments() + second.fragments(), first.rows() + second.rows()),
                later.stamp());
    }
}
