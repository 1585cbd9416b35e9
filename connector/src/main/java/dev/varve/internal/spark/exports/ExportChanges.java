package dev.varve.internal.spark.exports;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Works out which files to add to an export and which to remove, so that it shows the table's snapshot. */
final class ExportChanges {
    private static final String GENERATION = "varve.generation";

    private final TableState table;
    private final ExportedTable export;
    private final ExportedDefinition definition;
    /** Whether none of the export's current files can be reused. */
    private final boolean rebuild;

    private final List<LiveFragment> missing = new ArrayList<>();
    private final List<DataFile> stale;
    private final int kept;
    private Map<Long, ExportedCopies.Copy> copies = Map.of();

    ExportChanges(TableState table, ExportedTable export) {
        this.table = table;
        this.export = export;
        List<LiveFragment> fragments = table.list(ScanScope.ALL).fragments();
        definition = new ExportedDefinition(table.structure(), fragments, export.start());
        rebuild = !canReuseFiles(export.start().currentSnapshot());
        Map<String, DataFile> present = rebuild ? new HashMap<>() : presentFiles();
        Schema schema = table.schema();
        for (LiveFragment live : fragments) {
            if (present.remove(ExportedCopies.key(live, schema)) == null
                    && ExportedCopies.singleDataFile(live.fragment(), schema)
                            .map(file -> present.remove(path(file)))
                            .isEmpty()) {
                missing.add(live);
            }
        }
        stale = List.copyOf(present.values());
        kept = fragments.size() - missing.size();
    }

    /** The export's metadata with the table's schema, partitioning and sort order, but no new snapshot yet. */
    TableMetadata metadataWithDefinition() {
        return definition.metadata();
    }

    boolean isEmpty() {
        return !rebuild
                && missing.isEmpty()
                && stale.isEmpty()
                && ExportHistory.source(export.start().currentSnapshot())
                        .equals(Optional.of(table.snapshot().id()));
    }

    /**
     * Writes the copies and manifests for a new Iceberg snapshot, and returns metadata that includes the snapshot.
     * Commits nothing.
     */
    TableMetadata stage(SparkSession spark, TableMetadata metadata) {
        copies = new ExportedCopies(
                        TaskContexts.reading(spark, table),
                        export.folder().access(spark),
                        TableSettings.of(table.version().definition()))
                .write(spark, table.structure(), missing);
        Transaction draft = Transactions.replaceTableTransaction(
                table.name(),
                export.operations(),
                rebuild
                        ? TableMetadata.buildFrom(metadata)
                                .removeRef(SnapshotRef.MAIN_BRANCH)
                                .build()
                        : metadata);
        OverwriteFiles overwrite = draft.newOverwrite()
                .set(ExportHistory.SOURCE, Long.toString(table.snapshot().id()))
                .set(GENERATION, Long.toString(table.version().generation()));
        stale.forEach(overwrite::deleteFile);
        missing.forEach(live -> overwrite.addFile(icebergFile(live)));
        overwrite.commit();
        return ((HasTableOperations) draft.table()).operations().current();
    }

    Exports.Outcome outcome(ExportTarget target, TableMetadata published) {
        return new Exports.Outcome(
                target,
                table.snapshot().id(),
                published.currentSnapshot().snapshotId(),
                published.metadataFileLocation(),
                table.snapshot().summary().totalRows(),
                missing.size() - copies.size(),
                copies.size(),
                kept);
    }

    /**
     * Whether the files of the export's current snapshot can be reused. They cannot if the table was replaced since, if
     * Iceberg would misread them under the new schema, or if they are partitioned by a dropped column. Other changes
     * are safe: within one generation, types only widen and a dropped column never comes back.
     */
    private boolean canReuseFiles(@Nullable Snapshot current) {
        TableMetadata next = definition.metadata();
        return current != null
                && Long.toString(table.version().generation())
                        .equals(current.summary().get(GENERATION))
                && ExportedSchema.keepsFilesReadable(
                        requireNonNull(next.schemasById().get(current.schemaId())), next.schema())
                && current.dataManifests(export.operations().io()).stream()
                        .allMatch(manifest ->
                                ExportHistory.hasAllSourceColumns(next.spec(manifest.partitionSpecId()), next));
    }

    /**
     * The files of the export's current snapshot. A copy is listed under its {@link ExportedCopies#key}, and a file of
     * the Varve table under its path.
     */
    private Map<String, DataFile> presentFiles() {
        Map<String, DataFile> files = new HashMap<>();
        for (ManifestFile manifest : export.start()
                .currentSnapshot()
                .dataManifests(export.operations().io())) {
            try (ManifestReader<DataFile> reader = ManifestFiles.read(
                    manifest, export.operations().io(), export.start().specsById())) {
                reader.forEach(file -> files.put(
                        ExportedCopies.keyOf(ExportFolder.fileName(file.location()))
                                .orElse(file.location()),
                        file.copyWithoutStats()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return files;
    }

    private DataFile icebergFile(LiveFragment live) {
        DataFiles.Builder builder = definition.file(live);
        long rows = live.fragment().liveRows();
        ExportedCopies.Copy copy = copies.get(live.fragment().id());
        if (copy != null) {
            return builder.withPath(copy.path())
                    .withFileSizeInBytes(copy.size())
                    .withMetrics(ExportedMetrics.of(
                            table.schema(),
                            rows,
                            (column, field) -> Optional.ofNullable(copy.stats().get(field))))
                    .build();
        }
        dev.varve.internal.metadata.DataFile file =
                ExportedCopies.singleDataFile(live.fragment(), table.schema()).orElseThrow();
        return builder.withPath(path(file))
                .withFileSizeInBytes(file.size())
                .withMetrics(ExportedMetrics.of(table.schema(), rows, live::stats))
                .build();
    }

    private String path(dev.varve.internal.metadata.DataFile file) {
        return table.store().paths().resolve(file).toString();
    }
}
