package dev.varve.internal.metadata.manifests;

/** A manifest entry together with its statistics, which the file keeps apart. */
public record EntryWithStats(ManifestEntry entry, EntryStats stats) {
    public static EntryWithStats bare(ManifestEntry entry) {
        return new EntryWithStats(entry, EntryStats.NONE);
    }
}
