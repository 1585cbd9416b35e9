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

/** The snapshots of an export: where they come from, which may go, and which files they use. */
final class ExportHistory {
    /** The key in a snapshot's summary for the Varve snapshot that it shows. */
    static final String SOURCE = "varve.snapshot-id";

    private final FileIO io;
    private final Map<String, List<String>> manifests = new HashMap<>();

    ExportHistory(FileIO io) {
        this.io = io;
    }

    /** Empty if another program made the snapshot. */
    static Optional<Long> source(Snapshot snapshot) {
        return Optional.ofNullable(snapshot.summary().get(SOURCE)).map(Long::valueOf);
    }

    /** Removes our snapshots that were superseded by then, unless someone has tagged one or built on it. */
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
                : withoutDeadSpecs(TableMetadata.buildFrom(metadata)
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

    /** Whether every column that a spec divides by is still in the table. */
    static boolean isAlive(PartitionSpec spec, TableMetadata metadata) {
        return spec.fields().stream().allMatch(field -> metadata.schema().findField(field.sourceId()) != null);
    }

    /** Some engines stumble over a spec whose column is gone, even if no file has it. */
    private TableMetadata withoutDeadSpecs(TableMetadata metadata) {
        Set<Integer> dead = metadata.specs().stream()
                .filter(spec -> !isAlive(spec, metadata))
                .map(PartitionSpec::specId)
                .collect(Collectors.toCollection(HashSet::new));
        metadata.snapshots()
                .forEach(snapshot ->
                        snapshot.allManifests(io).forEach(manifest -> dead.remove(manifest.partitionSpecId())));
        TableMetadata.Builder builder = TableMetadata.buildFrom(metadata);
        new MetadataUpdate.RemovePartitionSpecs(dead).applyTo(builder);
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
