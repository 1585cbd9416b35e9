package dev.varve.internal.metadata.manifests;

import java.util.List;
import java.util.stream.Stream;

/** A manifest entry together with its statistics, which the manifest file stores separately. */
public record EntryWithStats(ManifestEntry entry, EntryStats stats) {
    public static EntryWithStats withoutStats(ManifestEntry entry) {
        return new EntryWithStats(entry, EntryStats.NONE);
    }

    /** The fragments and the changes among {@code entries}. */
    public static Stream<ManifestEntry.WithFiles> withFiles(List<EntryWithStats> entries) {
        return entries.stream()
                .map(EntryWithStats::entry)
                .filter(ManifestEntry.WithFiles.class::isInstance)
                .map(ManifestEntry.WithFiles.class::cast);
    }
}
