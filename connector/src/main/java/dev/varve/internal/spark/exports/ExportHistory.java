package dev.varve.internal.spark.exports;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/** Expires the Iceberg snapshots of an export, and finds the files that they use. */
final class ExportHistory {
    /** The key in a snapshot's summary for the Varve snapshot that it shows. */
    static final String SOURCE = "varve.snapshot-id";

    private final FileIO io;
    private final Map<String, List<String>> manifests = new HashMap<>();

    ExportHistory(FileIO io) {
        this.io = io;
    }

    /** The id of the Varve snapshot that an Iceberg snapshot shows; empty if another program made the snapshot. */
    static Optional<Long> source(Snapshot snapshot) {
        return Optional.ofNullable(snapshot.summary().get(SOURCE)).map(Long::valueOf);
    }

    /**
     * Removes the snapshots that Varve exported and that a newer one had replaced by {@code olderThan}. Keeps a
     * snapshot that has an Iceberg tag or branch, or that is the parent of another program's snapshot.
     */
    TableMetadata expire(TableMetadata metadata, Instant olderThan) {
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
        return expired.isEmpty()
                ? metadata
                : withoutObsoleteSpecs(TableMetadata.buildFrom(metadata)
                        .removeSnapshots(expired)
                        .build());
    }

    /** The names of all files that any snapshot uses. */
    Set<String> fileNames(TableMetadata metadata) {
        Set<String> names = new HashSet<>();
        for (Snapshot snapshot : metadata.snapshots()) {
            names.add(ExportFolder.fileName(snapshot.manifestListLocation()));
            for (ManifestFile manifest : snapshot.allManifests(io)) {
                if (names.add(ExportFolder.fileName(manifest.path()))
                        && manifest.content() == org.apache.iceberg.ManifestContent.DATA) {
                    names.addAll(manifests.computeIfAbsent(manifest.path(), path -> dataFileNames(manifest, metadata)));
                }
            }
        }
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
        metadata.snapshots()
                .forEach(snapshot ->
                        snapshot.allManifests(io).forEach(manifest -> obsolete.remove(manifest.partitionSpecId())));
        TableMetadata.Builder builder = TableMetadata.buildFrom(metadata);
        new MetadataUpdate.RemovePartitionSpecs(obsolete).applyTo(builder);
        return builder.build();
    }

    private List<String> dataFileNames(ManifestFile manifest, TableMetadata metadata) {
        List<String> names = new ArrayList<>();
        try (CloseableIterable<String> paths = ManifestFiles.readPaths(manifest, io, metadata.specsById())) {
            paths.forEach(path -> names.add(ExportFolder.fileName(path)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return names;
    }
}
