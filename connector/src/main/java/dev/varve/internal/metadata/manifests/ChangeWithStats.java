package dev.varve.internal.metadata.manifests;

import dev.varve.internal.metadata.manifests.ManifestEntry.ChangeEntry;

/** A change to a fragment, with the statistics of the new values. */
public record ChangeWithStats(ChangeEntry entry, EntryStats stats) {}
