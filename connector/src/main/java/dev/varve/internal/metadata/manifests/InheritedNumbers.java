package dev.varve.internal.metadata.manifests;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.metadata.TimeRange;
import java.util.List;

/** Gives a manifest's entries, taken in order, the numbers that were unknown until its commit. */
public final class InheritedNumbers {
    private final long version;
    private final long time;
    private final FragmentPlacement arrival;
    private long nextFragmentId;
    private long nextRowId;

    public InheritedNumbers(ManifestFile listed) {
        version = listed.sequenceNumber();
        time = listed.committedAt();
        arrival = new FragmentPlacement(listed.bounds().specId(), List.of(), null, new TimeRange(time, time));
        nextFragmentId = listed.firstFragmentId();
        nextRowId = listed.firstRowId();
    }

    public ManifestEntry resolve(ManifestEntry entry) {
        if (entry.status() == ManifestEntry.Status.EXISTING) {
            FileErrors.require(entry.contentVersion() >= 0 && !entry.arrivesAtCommit(), "an existing entry inherits");
            return entry;
        }
        Fragment fragment = entry.fragment();
        ManifestEntry.Change change = entry.change();
        return new ManifestEntry(
                entry.status(),
                entry.arrivesAtCommit() ? entry.placement().covering(arrival) : entry.placement(),
                false,
                fragment == null ? null : resolve(fragment),
                change == null
                        ? null
                        : new ManifestEntry.Change(
                                change.fragmentId(), change.files().inheriting(version)),
                entry.removed(),
                entry.certificate(),
                or(entry.contentVersion(), version),
                or(entry.updated(), time),
                entry.sourceDataHash());
    }

    private Fragment resolve(Fragment fragment) {
        RowLineage stored = fragment.lineage();
        RowLineage lineage = new RowLineage(
                or(stored.firstRowId(), nextRowId),
                or(stored.createdAt(), version),
                or(stored.updatedAt(), version),
                or(stored.insertTime(), time),
                stored.spilled());
        Fragment resolved = new Fragment(
                or(fragment.id(), nextFragmentId),
                fragment.rows(),
                fragment.files().inheriting(version),
                lineage);
        nextFragmentId++;
        nextRowId += fragment.rows();
        return resolved;
    }

    private static long or(long stated, long inherited) {
        return stated == DataFile.INHERITED ? inherited : stated;
    }
}
