package dev.varve.internal.metadata.manifests;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import java.util.List;

/**
 * A manifest that is written but not committed. Each attempt to commit can reuse it, and supplies its own version, time
 * and ids.
 */
public final class ManifestDraft {
    private final FileRef file;
    private final List<ManifestEntry> entries;
    private final ManifestFile.Content content;
    private final ManifestBounds bounds;
    private final ManifestCounts counts;

    /** There must be at least one entry, and all entries must have the same content type and partition spec. */
    public ManifestDraft(FileRef file, List<ManifestEntry> entries) {
        this.file = file;
        this.entries = entries;
        content = ManifestFile.Content.of(entries.get(0));
        bounds =
                ManifestBounds.of(entries.stream().map(ManifestEntry::placement).toList());
        counts = ManifestCounts.of(entries);
        FileErrors.require(
                entries.stream()
                        .allMatch(entry ->
                                ManifestFile.Content.of(entry) == content && bounds.mayHold(entry.placement())),
                "a manifest mixes contents or partition specs");
    }

    /** Builds the manifest's record for a manifest list. Its added fragments take their ids from {@code counters}. */
    public ManifestFile listed(long version, long time, IdCounters counters) {
        long nextId = counters.nextFragmentId();
        long minId = Long.MAX_VALUE;
        long maxId = Long.MIN_VALUE;
        long minVersion = version;
        boolean anyArrivesAtCommit = false;
        for (ManifestEntry entry : entries) {
            if (entry instanceof ManifestEntry.WithFiles withFiles) {
                long id = withFiles.fragmentId() == DataFile.INHERITED ? nextId++ : withFiles.fragmentId();
                minId = Math.min(minId, id);
                maxId = Math.max(maxId, id);
            }
            if (entry.contentVersion() != DataFile.INHERITED) {
                minVersion = Math.min(minVersion, entry.contentVersion());
            }
            anyArrivesAtCommit |= entry instanceof FragmentEntry fragment && fragment.arrivesAtCommit();
        }
        TimeRange insertTime =
                TimeRange.union(bounds.insertTime(), anyArrivesAtCommit ? new TimeRange(time, time) : null);
        return new ManifestFile(
                file,
                content,
                new ManifestBounds(bounds.specId(), bounds.partitions(), bounds.eventTime(), insertTime),
                version,
                minVersion,
                time,
                counters.nextFragmentId(),
                counters.nextRowId(),
                minId > maxId ? null : new ManifestFile.IdRange(minId, maxId),
                counts,
                null);
    }

    /** The counters once this manifest's added fragments have taken their ids. */
    public IdCounters advance(IdCounters counters) {
        return content == ManifestFile.Content.CHANGES
                ? counters
                : new IdCounters(
                        counters.lastFieldId(),
                        counters.lastPartitionFieldId(),
                        counters.nextFragmentId() + counts.addedFiles(),
                        counters.nextRowId() + counts.addedRows());
    }
}
