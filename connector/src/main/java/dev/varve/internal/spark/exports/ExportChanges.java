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

/** What an export must gain and lose to show a table's snapshot. */
final class ExportChanges {
    private static final String GENERATION = "varve.generation";

    private final TableState table;
    private final ExportedTable export;
    private final ExportedDefinition layout;
    private final boolean afresh;
    private final List<LiveFragment> missing = new ArrayList<>();
    private final List<DataFile> stale;
    private final int kept;
    private Map<Long, ExportedCopies.Copy> copies = Map.of();

    ExportChanges(TableState table, ExportedTable export) {
        this.table = table;
        this.export = export;
        List<LiveFragment> fragments = table.list(ScanScope.ALL).fragments();
        layout = new ExportedDefinition(table.layout(), fragments, export.start());
        afresh = !canBuildOn(export.start().currentSnapshot());
        Map<String, DataFile> present = afresh ? new HashMap<>() : presentFiles();
        Schema schema = table.schema();
        for (LiveFragment live : fragments) {
            if (present.remove(ExportedCopies.key(live, schema)) == null
                    && ExportedCopies.plainFile(live.fragment(), schema)
                            .map(file -> present.remove(path(file)))
                            .isEmpty()) {
                missing.add(live);
            }
        }
        stale = List.copyOf(present.values());
        kept = fragments.size() - missing.size();
    }

    /** The export's metadata under the table's layout, with no new snapshot yet. */
    TableMetadata laidOut() {
        return layout.metadata();
    }

    boolean isEmpty() {
        return !afresh
                && missing.isEmpty()
                && stale.isEmpty()
                && ExportHistory.source(export.start().currentSnapshot())
                        .equals(Optional.of(table.snapshot().id()));
    }

    /** Writes the copies and manifests of a snapshot, and returns metadata that has it. Nothing is committed. */
    TableMetadata stage(SparkSession spark, TableMetadata metadata) {
        copies = new ExportedCopies(
                        TaskContexts.reading(spark, table),
                        export.folder().access(spark),
                        TableSettings.of(table.version().definition()))
                .write(spark, table.layout(), missing);
        Transaction draft = Transactions.replaceTableTransaction(
                table.name(),
                export.operations(),
                afresh
                        ? TableMetadata.buildFrom(metadata)
                                .removeRef(SnapshotRef.MAIN_BRANCH)
                                .build()
                        : metadata);
        OverwriteFiles overwrite = draft.newOverwrite()
                .set(ExportHistory.SOURCE, Long.toString(table.snapshot().id()))
                .set(GENERATION, Long.toString(table.version().generation()));
        stale.forEach(overwrite::deleteFile);
        missing.forEach(live -> overwrite.addFile(describe(live)));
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

    /** Within one generation, types only widen and no dropped column comes back. */
    private boolean canBuildOn(@Nullable Snapshot current) {
        TableMetadata next = layout.metadata();
        return current != null
                && Long.toString(table.version().generation())
                        .equals(current.summary().get(GENERATION))
                && ExportedSchema.filesOutlive(
                        requireNonNull(next.schemasById().get(current.schemaId())), next.schema())
                && current.dataManifests(export.operations().io()).stream()
                        .allMatch(manifest -> ExportHistory.isAlive(next.spec(manifest.partitionSpecId()), next));
    }

    /** The export's files: copies by their key, and the table's own by their path. */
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

    private DataFile describe(LiveFragment live) {
        DataFiles.Builder builder = layout.file(live);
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
                ExportedCopies.plainFile(live.fragment(), table.schema()).orElseThrow();
        return builder.withPath(path(file))
                .withFileSizeInBytes(file.size())
                .withMetrics(ExportedMetrics.of(table.schema(), rows, live::stats))
                .build();
    }

    private String path(dev.varve.internal.metadata.DataFile file) {
        return table.store().paths().resolve(file).toString();
    }
}
