package dev.varve.internal.spark.exports;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.storage.ParallelReads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/**
 * Expires the Iceberg snapshots of an export, and finds the files and pins that they need.
 *
 * <p>A <em>series</em> is a run of consecutive snapshots in which no fragment and no file of the Varve table leaves the
 * export. The last snapshot of a series uses every Varve file that the earlier ones use, so its pin protects them all.
 * An export that follows appends, updates and deletes therefore needs only one pin.
 */
final class ExportHistory {
    /** The key in a snapshot's summary for the Varve snapshot that it shows. */
    static final String SOURCE = "varve.snapshot-id";

    /** The key for the sequence number of the first snapshot of the series. Without it, a snapshot is the first. */
    static final String SERIES = "varve.series";

    /** Expiry is worthwhile once it removes one in this many snapshots. Its cost for each commit is then constant. */
    private static final int WORTHWHILE_SHARE = 4;

    private final FileIO io;
    private final Map<String, List<String>> manifests = new HashMap<>();

    ExportHistory(FileIO io) {
        this.io = io;
    }

    /** The id of the Varve snapshot that an Iceberg snapshot shows; empty if another program made the snapshot. */
    static Optional<Long> source(Snapshot snapshot) {
        return Optional.ofNullable(snapshot.summary().get(SOURCE)).map(Long::valueOf);
    }

    static long series(Snapshot snapshot) {
        String first = snapshot.summary().get(SERIES);
        return first == null ? snapshot.sequenceNumber() : Long.parseLong(first);
    }

    /** The ids of the Varve snapshots that must stay pinned. */
    static Set<Long> neededPins(TableMetadata metadata) {
        return lastOfEachSeries(metadata).values().stream()
                .flatMap(snapshot -> source(snapshot).stream())
                .collect(Collectors.toSet());
    }

    static boolean isWorthExpiring(TableMetadata metadata, Instant olderThan) {
        return expired(metadata, olderThan).size() * WORTHWHILE_SHARE
                >= metadata.snapshots().size();
    }

    /**
     * Removes the snapshots that Varve exported and that a newer one had replaced by {@code olderThan}. Keeps a
     * snapshot that has an Iceberg tag or branch, or that is the parent of another program's snapshot. Also keeps the
     * last snapshot of every series that stays.
     */
    TableMetadata expire(TableMetadata metadata, Instant olderThan) {
        Set<Long> expired = expired(metadata, olderThan);
        return expired.isEmpty()
                ? metadata
                : withoutObsoleteSpecs(TableMetadata.buildFrom(metadata)
                        .removeSnapshots(expired)
                        .build());
    }

    /** The names of all files that any snapshot uses. */
    Set<String> fileNames(TableMetadata metadata) {
        Set<String> names = new HashSet<>();
        List<ManifestFile> used = new ArrayList<>();
        ParallelReads.forEach(metadata.snapshots(), snapshot -> snapshot.allManifests(io), (snapshot, listed) -> {
            names.add(ExportFolder.fileName(snapshot.manifestListLocation()));
            for (ManifestFile manifest : listed) {
                if (names.add(ExportFolder.fileName(manifest.path()))) {
                    used.add(manifest);
                }
            }
        });
        ParallelReads.forEach(
                used.stream()
                        .filter(manifest -> !manifests.containsKey(manifest.path()))
                        .toList(),
                manifest -> ExportedFile.read(manifest, io, metadata, file -> true).stream()
                        .map(file -> ExportFolder.fileName(file.location()))
                        .toList(),
                (manifest, files) -> manifests.put(manifest.path(), files));
        used.forEach(manifest -> names.addAll(manifests.get(manifest.path())));
        return names;
    }

    /** Whether the table still has the source column of each field of a partition spec. */
    static boolean hasAllSourceColumns(PartitionSpec spec, TableMetadata metadata) {
        return spec.fields().stream().allMatch(field -> metadata.schema().findField(field.sourceId()) != null);
    }

    /**
     * Removes the unused partition specs that refer to a dropped column. Some engines fail on such a spec, even if no
     * file uses it.
     */
    private TableMetadata withoutObsoleteSpecs(TableMetadata metadata) {
        Set<Integer> obsolete = metadata.specs().stream()
                .filter(spec -> !hasAllSourceColumns(spec, metadata))
                .map(PartitionSpec::specId)
                .collect(Collectors.toCollection(HashSet::new));
        if (obsolete.isEmpty()) {
            return metadata;
        }
        metadata.snapshots()
                .forEach(snapshot ->
                        snapshot.allManifests(io).forEach(manifest -> obsolete.remove(manifest.partitionSpecId())));
        TableMetadata.Builder builder = TableMetadata.buildFrom(metadata);
        new MetadataUpdate.RemovePartitionSpecs(obsolete).applyTo(builder);
        return builder.build();
    }

    private static Set<Long> expired(TableMetadata metadata, Instant olderThan) {
        List<Snapshot> snapshots = metadata.snapshots().stream()
                .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
                .toList();
        Set<Long> expired = new HashSet<>();
        for (int i = 0; i + 1 < snapshots.size(); i++) {
            if (source(snapshots.get(i)).isPresent()
                    && snapshots.get(i + 1).timestampMillis() <= olderThan.toEpochMilli()) {
                expired.add(snapshots.get(i).snapshotId());
            }
        }
        metadata.refs().values().stream().map(SnapshotRef::snapshotId).forEach(expired::remove);
        snapshots.stream()
                .filter(snapshot -> source(snapshot).isEmpty())
                .map(Snapshot::parentId)
                .forEach(expired::remove);
        Map<Long, Snapshot> last = lastOfEachSeries(metadata);
        for (Snapshot snapshot : snapshots) {
            if (!expired.contains(snapshot.snapshotId())) {
                expired.remove(requireNonNull(last.get(series(snapshot))).snapshotId());
            }
        }
        return expired;
    }

    private static Map<Long, Snapshot> lastOfEachSeries(TableMetadata metadata) {
        return metadata.snapshots().stream()
                .collect(Collectors.toMap(
                        ExportHistory::series,
                        snapshot -> snapshot,
                        BinaryOperator.maxBy(Comparator.comparingLong(Snapshot::sequenceNumber))));
    }
}
