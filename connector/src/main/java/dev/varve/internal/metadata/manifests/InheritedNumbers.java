package dev.varve.internal.metadata.manifests;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.manifests.ManifestEntry.ChangeEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.EmptyEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.RemovalEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import java.util.List;

/**
 * Fills in the ids, versions and times that were unknown when a manifest was written, from its record in the manifest
 * list. Entries must be resolved in their stored order, because ids are assigned consecutively.
 */
public final class InheritedNumbers {
    private final long version;
    private final long time;
    private final FragmentPlacement commitTimePlacement;
    private long nextFragmentId;
    private long nextRowId;

    public InheritedNumbers(ManifestFile listed) {
        version = listed.sequenceNumber();
        time = listed.committedAt();
        commitTimePlacement =
                new FragmentPlacement(listed.bounds().specId(), List.of(), null, new TimeRange(time, time));
        nextFragmentId = listed.firstFragmentId();
        nextRowId = listed.firstRowId();
    }

    public ManifestEntry resolve(ManifestEntry entry) {
        if (entry.status() == ManifestEntry.Status.EXISTING) {
            boolean arrivesAtCommit = entry instanceof FragmentEntry fragment && fragment.arrivesAtCommit();
            FileErrors.require(entry.contentVersion() >= 0 && !arrivesAtCommit, "an existing entry inherits");
            return entry;
        }
        Stamp stored = entry.stamp();
        Stamp stamp = new Stamp(
                statedOr(stored.contentVersion(), version), statedOr(stored.updated(), time), stored.sourceDataHash());
        FragmentPlacement placement = entry.placement();
        if (entry instanceof FragmentEntry fragment) {
            return new FragmentEntry(
                    entry.status(),
                    fragment.arrivesAtCommit() ? placement.covering(commitTimePlacement) : placement,
                    false,
                    resolve(fragment.fragment()),
                    fragment.certificate(),
                    stamp);
        } else if (entry instanceof ChangeEntry change) {
            return new ChangeEntry(
                    entry.status(),
                    placement,
                    change.fragmentId(),
                    change.files().inheriting(version),
                    stamp);
        } else if (entry instanceof RemovalEntry removal) {
            return new RemovalEntry(placement, removal.fragments(), removal.rows(), stamp);
        }
        return new EmptyEntry(entry.status(), placement, stamp);
    }

    private Fragment resolve(Fragment fragment) {
        RowLineage stored = fragment.lineage();
        RowLineage lineage = new RowLineage(
                statedOr(stored.firstRowId(), nextRowId),
                statedOr(stored.createdAt(), version),
                statedOr(stored.updatedAt(), version),
                statedOr(stored.insertTime(), time),
                stored.spilled());
        Fragment resolved = new Fragment(
                statedOr(fragment.id(), nextFragmentId),
                fragment.rows(),
                fragment.files().inheriting(version),
                lineage);
        nextFragmentId++;
        nextRowId += fragment.rows();
        return resolved;
    }

    private static long statedOr(long stated, long inherited) {
        return stated == DataFile.INHERITED ? inherited : stated;
    }
}
