package dev.varve.internal.spark.imports;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.SessionCatalogs;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.spark.catalyst.SqlText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.BaseMetadataTable;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** An Iceberg table to import. It finds the files of the current snapshot that have not been imported yet. */
record IcebergSource(String name, Table table) {
    /**
     * The files that an import still has to add.
     *
     * @param skipped the number of files in the snapshot that was imported last
     * @param compacted whether the source may have compacted some of the files already, and so may soon delete them
     */
    record Pending(List<FileScanTask> files, long skipped, boolean compacted) {}

    /** Loads a table by its name in one of the session's catalogs, by its location, or from its metadata file. */
    static IcebergSource load(SparkSession spark, String text) {
        try {
            return new IcebergSource(
                    text,
                    text.contains("/") && !text.contains("`")
                            ? new HadoopTables(SessionInternals.hadoopConf(spark)).load(text)
                            : loadFromCatalog(spark, text));
        } catch (VarveException e) {
            throw e;
        } catch (Exception e) {
            throw notATable(text, "cannot be loaded (" + e.getMessage() + ")", e);
        }
    }

    /** The keys that an import of the current snapshot records in the target's import ledger. */
    List<String> keys() {
        Snapshot current = table.currentSnapshot();
        return current == null ? List.of() : List.of(key(), key(current));
    }

    /**
     * Returns all files for a first import, and otherwise the files appended since the last import. Fails if the source
     * has had any change since then other than appends and compactions.
     */
    Pending pending(ImportTarget target) {
        Snapshot current = table.currentSnapshot();
        if (!target.remembers(key())) {
            return new Pending(
                    current == null ? List.of() : list(table.newScan().planFiles()), 0, false);
        }
        if (current == null) {
            throw sourceChanged(target);
        }
        boolean compacted = false;
        for (Snapshot snapshot : SnapshotUtil.ancestorsOf(current.snapshotId(), table::snapshot)) {
            if (target.lastImported(key(), key(snapshot))) {
                return new Pending(
                        snapshot.snapshotId() == current.snapshotId()
                                ? List.of()
                                : list(table.newIncrementalAppendScan()
                                        .fromSnapshotExclusive(snapshot.snapshotId())
                                        .toSnapshot(current.snapshotId())
                                        .planFiles()),
                        dataFileCount(snapshot),
                        compacted);
            } else if (DataOperations.REPLACE.equals(snapshot.operation())) {
                compacted = true;
            } else if (!DataOperations.APPEND.equals(snapshot.operation())) {
                break;
            }
        }
        throw sourceChanged(target);
    }

    private VarveException sourceChanged(ImportTarget target) {
        return VarveException.of(
                "VARVE_SOURCE_CHANGED",
                "Cannot import " + name + " into " + target.name()
                        + " again: since the last import, rows of it were deleted or replaced, it was rolled back, or that snapshot has expired.",
                "Import it into a new table; or delete its rows from this one, and pass force => true.");
    }

    private String key() {
        return "iceberg\n" + table.uuid();
    }

    private String key(Snapshot snapshot) {
        return key() + "\n" + snapshot.snapshotId();
    }

    private static long dataFileCount(Snapshot snapshot) {
        return Long.parseLong(Objects.requireNonNullElse(snapshot.summary(), Map.<String, String>of())
                .getOrDefault(SnapshotSummary.TOTAL_DATA_FILES_PROP, "0"));
    }

    private static List<FileScanTask> list(CloseableIterable<FileScanTask> planned) {
        List<FileScanTask> files = new ArrayList<>();
        try (planned) {
            planned.forEach(files::add);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        files.sort(Comparator.comparing(file -> file.file().location()));
        return files;
    }

    /**
     * Gets Iceberg's table from its Spark table by reflection, because Iceberg's Spark classes differ between versions.
     */
    private static Table loadFromCatalog(SparkSession spark, String text) throws ReflectiveOperationException {
        List<String> parts = SqlText.tableName(spark, text);
        Object sparkTable = SessionCatalogs.table(spark, text).orElse(null);
        if (sparkTable != null
                && sparkTable.getClass().getName().startsWith("org.apache.iceberg.")
                && sparkTable.getClass().getMethod("table").invoke(sparkTable) instanceof Table table) {
            // If the name has a further part after the table's name, it selects a branch, a tag or a snapshot.
            if (table instanceof BaseMetadataTable
                    || !table.name()
                            .toLowerCase(Locale.ROOT)
                            .endsWith(parts.get(parts.size() - 1).toLowerCase(Locale.ROOT))) {
                throw notATable(
                        text, "is a part of a table, and only a table's current snapshot can be imported", null);
            }
            return table;
        }
        throw notATable(text, "is not an Iceberg table", null);
    }

    private static VarveException notATable(String text, String cause, @Nullable Exception failure) {
        return VarveException.of(
                "VARVE_NO_SUCH_SOURCE",
                "There is nothing to import: " + text + " " + cause + ".",
                "Give source_table as catalog.namespace.table, as the folder of a Hadoop table, or as a metadata.json file.",
                failure);
    }
}
