package dev.varve.internal.table;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.EmptyEntry;
import java.util.Optional;

/**
 * An empty entry or a removal entry of a partition. A partition takes its content version and source hash from
 * whichever of its fragments and its empty entry has the greatest content version.
 *
 * @param placement for a removal entry, the time ranges cover the removed rows; an empty entry has no time ranges
 * @param computed true for an empty entry: the partition was computed and had no rows. False for a removal entry:
 *     fragments were removed, but the partition may still have others.
 */
public record EmptyPartitionRecord(
        FragmentPlacement placement,
        Optional<String> sourceDataHash,
        long contentVersion,
        long updated,
        boolean computed) {
    static EmptyPartitionRecord of(ManifestEntry.WithoutFiles entry) {
        return new EmptyPartitionRecord(
                entry.placement(),
                Optional.ofNullable(entry.stamp().sourceDataHash()),
                entry.contentVersion(),
                entry.stamp().updated(),
                entry instanceof EmptyEntry);
    }
}
