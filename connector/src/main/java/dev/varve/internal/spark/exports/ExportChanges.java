package dev.varve.internal.spark.exports;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.table.FragmentDiff;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Works out which files to add to an export and which to remove, so that it shows the table's snapshot. If the snapshot
 * that the export shows is still pinned, only the fragments that differ from it are looked at.
 */
final class ExportChanges {
    /** The key in a snapshot's summary for the table's generation. */
    private static final String GENERATION = "varve.table-generation";

    /**
     * The same key in the snapshots of a release that knows no delete files. New snapshots leave it out. That release
     * then rebuilds the export, instead of reusing files whose deleted rows it cannot see.
     */
    private static final String GENERATION_WITHOUT_DELETES = "varve.generation";

    private final TableState table;
    private final ExportedTable export;
    private final ExportedDefinition definition;
    /** Whether none of the export's current files can be reused. */
    private final boolean rebuild;
    /** The Varve snapshot that the export shows, if the changes are counted from it. */
    private final dev.varve.internal.metadata.@Nullable Snapshot previous;

    /** The live fragments whose files in the export may be missing or out of date. */
    private final List<LiveFragment> fragments;

    private final Map<Long, List<ExportedFile>> present = new HashMap<>();
    private final SnapshotDraft draft = new SnapshotDraft();
    private boolean continuesSeries;

    ExportChanges(TableState table, ExportedTable export) {
        this.table = table;
        this.export = export;
        rebuild = !canReuseFiles(new ExportedDefinition(table.structure(), List.of(), export.start()).metadata());
        continuesSeries = !rebuild && export.canBeContinued(table);
        previous = !continuesSeries
                ? null
                : table.version().exports().values().stream()
                        .filter(pin -> export.shownSnapshot().equals(Optional.of(pin.id())))
                        .findFirst()
                        .orElse(null);
        List<LiveFragment> earlier = new ArrayList<>();
        if (previous == null) {
            fragments = table.list(ScanScope.ALL).fragments();
        } else {
            fragments = new ArrayList<>();
            for (FragmentDiff diff : FragmentDiff.between(table.store(), previous, table.snapshot(), ScanScope.ALL)) {
                Optional.ofNullable(diff.before()).ifPresent(earlier::add);
                Optional.ofNullable(diff.after())
                        .filter(live -> live.fragment().liveRows() > 0)
                        .ifPresent(fragments::add);
            }
        }
        definition = new ExportedDefinition(table.structure(), fragments, export.start());
        if (previous == null ? !rebuild : !earlier.isEmpty()) {
            findPresentFiles(previous == null ? fragments : earlier);
        }
    }

    /** The export's metadata with the table's schema, partitioning and sort order, but no new snapshot yet. */
    TableMetadata metadataWithDefinition() {
        return definition.metadata();
    }

    boolean isEmpty() {
        return previous != null && previous.id() == table.snapshot().id();
    }

    /**
     * Writes the files for a new Iceberg snapshot, and returns metadata that includes the snapshot. Commits nothing.
     * Call it at most once.
     */
    TableMetadata stage(SparkSession spark, TableMetadata metadata) {
        Map<Long, FragmentRefresh.Result> results =
                FragmentJobs.run(spark, table, export.folder(), metadata.formatVersion(), fragments, present);
        fragments.forEach(
                live -> apply(live, requireNonNull(results.get(live.fragment().id()))));

        Map<String, String> summary = new HashMap<>();
        summary.put(ExportHistory.SOURCE, Long.toString(table.snapshot().id()));
        summary.put(GENERATION, Long.toString(table.version().generation()));
        if (continuesSeries) {
            summary.put(ExportHistory.SERIES, Long.toString(ExportHistory.series(metadata.currentSnapshot())));
        }
        TableMetadata staged = draft.stage(
                export,
                rebuild
                        ? TableMetadata.buildFrom(metadata)
                                .removeRef(SnapshotRef.MAIN_BRANCH)
                                .build()
                        : metadata,
                summary,
                previous != null
                        && table.snapshot().follows(previous)
                        && !table.snapshot().rowsChanged());
        requireAllRows(staged.currentSnapshot());
        return staged;
    }

    Exports.Outcome outcome(TableMetadata published) {
        Snapshot current = published.currentSnapshot();
        return new Exports.Outcome(
                export.target(),
                table.snapshot().id(),
                current.snapshotId(),
                published.metadataFileLocation(),
                table.snapshot().summary().totalRows(),
                draft.referencedFiles(),
                draft.addedFiles() - draft.referencedFiles(),
                Math.max(
                        0,
                        total(current, SnapshotSummary.TOTAL_DATA_FILES_PROP)
                                + total(current, SnapshotSummary.TOTAL_DELETE_FILES_PROP)
                                - draft.addedFiles()));
    }

    /**
     * Whether the files of the export's current snapshot can be reused. They cannot if the table was replaced since, if
     * Iceberg would misread them under the new schema, or if they are partitioned by a dropped column. Other changes
     * are safe: within one generation, types only widen and a dropped column never comes back.
     */
    private boolean canReuseFiles(TableMetadata next) {
        Snapshot current = export.start().currentSnapshot();
        return current != null
                && Long.toString(table.version().generation())
                        .equals(current.summary()
                                .getOrDefault(GENERATION, current.summary().get(GENERATION_WITHOUT_DELETES)))
                && ExportedSchema.keepsFilesReadable(
                        requireNonNull(next.schemasById().get(current.schemaId())), next.schema())
                && current.dataManifests(export.operations().io()).stream()
                        .allMatch(manifest ->
                                ExportHistory.hasAllSourceColumns(next.spec(manifest.partitionSpecId()), next));
    }

    /**
     * Finds the export's files of some fragments, and removes those of the fragments that are gone. Without a previous
     * snapshot, it also removes every file that belongs to none of these fragments.
     */
    private void findPresentFiles(List<LiveFragment> owners) {
        Map<String, Long> idByPath = new HashMap<>();
        owners.forEach(live -> live.fragment()
                .files()
                .data()
                .forEach(file -> idByPath.put(path(file), live.fragment().id())));
        Function<String, Optional<Long>> owner = path -> WrittenFileName.parse(path)
                .map(WrittenFileName::fragmentId)
                .or(() -> Optional.ofNullable(idByPath.get(path)));
        Set<Long> wanted = ids(owners);
        Set<Long> live = ids(fragments);
        for (ExportedFile file : ExportedFile.list(
                export.operations().io(),
                definition.metadata(),
                path -> previous == null
                        || owner.apply(path).filter(wanted::contains).isPresent())) {
            Optional<Long> id = owner.apply(file.path()).filter(live::contains);
            if (id.isPresent()) {
                present.computeIfAbsent(id.get(), unused -> new ArrayList<>()).add(file);
            } else {
                draft.remove(file, Set.of());
                continuesSeries = false;
            }
        }
    }

    private void apply(LiveFragment live, FragmentRefresh.Result result) {
        Map<String, DataFile> dataByPath = new HashMap<>();
        for (ExportedFile file : present.getOrDefault(live.fragment().id(), List.of())) {
            draft.remove(file, result.kept());
            dataByPath.put(file.path(), file.data());
            continuesSeries &= file.isCopy() || result.kept().contains(file.path());
        }
        if (result.referenced() != null) {
            String path = path(result.referenced());
            boolean hasDeletes = result.deletes().stream().anyMatch(file -> path.equals(file.referencedDataFile()));
            DataFile file = definition
                    .file(live)
                    .withPath(path)
                    .withFileSizeInBytes(result.referenced().size())
                    .withMetrics(
                            ExportedMetrics.of(table.schema(), live.fragment().rows(), hasDeletes, live::stats))
                    .build();
            draft.add(file);
            dataByPath.put(path, file);
        }
        ExportedCopies.Copy copy = result.copy();
        if (copy != null) {
            draft.add(definition
                    .file(live)
                    .withPath(copy.path())
                    .withFileSizeInBytes(copy.size())
                    .withMetrics(ExportedMetrics.of(
                            table.schema(),
                            copy.rows(),
                            false,
                            (column, field) -> Optional.ofNullable(copy.stats().get(field))))
                    .build());
        }
        for (DeleteFile file : result.deletes()) {
            DataFile data = requireNonNull(dataByPath.get(file.referencedDataFile()));
            draft.add(PositionDeletes.inPartitionOf(data, definition.metadata().spec(data.specId()), file));
        }
    }

    /** Each refresh builds on the one before, so a wrong snapshot must never be published. */
    private void requireAllRows(Snapshot staged) {
        long rows = total(staged, SnapshotSummary.TOTAL_RECORDS_PROP)
                - total(staged, SnapshotSummary.TOTAL_POS_DELETES_PROP);
        if (rows != table.snapshot().summary().totalRows()) {
            throw VarveException.of(
                    "VARVE_EXPORT_FAILED",
                    "A refresh would leave " + export.target().name() + " with " + rows + " rows, but " + table.name()
                            + " has " + table.snapshot().summary().totalRows() + ".",
                    "The export was not changed. Remove it with drop_export, and export the table again.");
        }
    }

    private static long total(Snapshot snapshot, String key) {
        return Long.parseLong(snapshot.summary().getOrDefault(key, "0"));
    }

    private static Set<Long> ids(List<LiveFragment> fragments) {
        return fragments.stream().map(live -> live.fragment().id()).collect(Collectors.toSet());
    }

    private String path(dev.varve.internal.metadata.DataFile file) {
        return table.store().paths().resolve(file).toString();
    }
}
