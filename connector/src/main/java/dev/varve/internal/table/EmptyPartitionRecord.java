package dev.varve.internal.table;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.EmptyEntry;
import java.util.Optional;

/**
 * What a partition remembers without rows. Of all a partition's fragments and its empty entry, the one with the greatest
 * content version gives the partition's content version and source hash.
 *
 * @param placement a marker's time ranges cover the removed rows; a computed entry has none
 * @param computed true if the partition was computed and held nothing; false for a marker of removed fragments, beside
 *     which others may still be live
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
