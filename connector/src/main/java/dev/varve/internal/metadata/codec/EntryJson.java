package dev.varve.internal.metadata.codec;

import static dev.varve.internal.errors.FileErrors.require;

import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.ChangeEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.EmptyEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.RemovalEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import dev.varve.internal.metadata.manifests.ManifestEntry.Status;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ManifestEntry} as a JSON object. The components are the stored members, in their stored order. At most one
 * of {@code fragment}, {@code change} and {@code removed} is present, and decides the kind of the entry.
 */
record EntryJson(
        Status status,
        FragmentPlacement placement,
        boolean arrivesAtCommit,
        @Nullable Fragment fragment,
        @Nullable Change change,
        @Nullable Removed removed,
        @Nullable SortCertificate certificate,
        long contentVersion,
        long updated,
        @Nullable String sourceDataHash) {
    record Change(long fragmentId, FragmentFiles files) {}

    record Removed(long fragments, long rows) {}

    EntryJson {
        Objects.requireNonNull(status);
        Objects.requireNonNull(placement);
        ManifestEntry.checkStatus(status, removed != null);
        require(
                (fragment == null ? 0 : 1) + (change == null ? 0 : 1) + (removed == null ? 0 : 1) <= 1,
                "an entry is of two kinds");
        require(
                fragment != null || (certificate == null && !arrivesAtCommit),
                "an entry without a fragment describes rows");
    }

    static EntryJson of(ManifestEntry entry) {
        return new EntryJson(
                entry.status(),
                entry.placement(),
                entry instanceof FragmentEntry fragment && fragment.arrivesAtCommit(),
                entry instanceof FragmentEntry fragment ? fragment.fragment() : null,
                entry instanceof ChangeEntry change ? new Change(change.fragmentId(), change.files()) : null,
                entry instanceof RemovalEntry removal ? new Removed(removal.fragments(), removal.rows()) : null,
                entry instanceof FragmentEntry fragment ? fragment.certificate() : null,
                entry.contentVersion(),
                entry.stamp().updated(),
                entry.stamp().sourceDataHash());
    }

    ManifestEntry toEntry() {
        Stamp stamp = new Stamp(contentVersion, updated, sourceDataHash);
        if (fragment != null) {
            return new FragmentEntry(status, placement, arrivesAtCommit, fragment, certificate, stamp);
        } else if (change != null) {
            return new ChangeEntry(status, placement, change.fragmentId, change.files, stamp);
        } else if (removed != null) {
            return new RemovalEntry(placement, removed.fragments, removed.rows, stamp);
        }
        return new EmptyEntry(status, placement, stamp);
    }
}
