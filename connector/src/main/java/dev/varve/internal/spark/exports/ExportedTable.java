package dev.varve.internal.spark.exports;

import dev.varve.VarveException;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.spark.catalyst.SessionCatalogs;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.spark.catalyst.SqlText;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.HadoopTableOperations;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.spark.source.HasIcebergCatalog;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.jspecify.annotations.Nullable;

/** The Iceberg table at an export's target, as it was when opened. If none exists, the first commit creates it. */
final class ExportedTable {
    private static final String TABLE_UUID = "varve.table-uuid";
    private static final String TABLE_LOCATION = "varve.table-location";
    private static final String EXPORT_NAME = "varve.export-name";
    private static final String CHOOSE_ANOTHER_TARGET =
            "Choose another target. If the table lists this one among its exports, release it with drop_export.";

    /** Each metadata file lists every snapshot, so the hundred that Iceberg keeps by default would be too many. */
    private static final String LIVE_METADATA_FILES = "10";

    private final SparkSession spark;
    private final ExportTarget target;
    private final TableOperations operations;
    private final TableMetadata start;
    private final boolean exists;
    private final ExportFolder folder;
    private final @Nullable CatalogEntry catalogEntry;
    private boolean committing;

    /** An entry in one of Iceberg's Spark catalogs. This is the only use of Iceberg's Spark classes. */
    private record CatalogEntry(TableCatalog spark, Identifier name, Catalog iceberg, TableIdentifier identifier) {
        static CatalogEntry of(SparkSession session, ExportTarget target) {
            List<String> parts = SqlText.tableName(session, target.name());
            CatalogPlugin plugin = SessionCatalogs.namedIn(session, parts).orElse(null);
            if (!(plugin instanceof HasIcebergCatalog catalog)) {
                throw VarveException.of(
                        "VARVE_INVALID_ARGUMENT",
                        target.name() + " does not begin with the name of an Iceberg catalog of this session.",
                        "Name it as 'catalog.namespace.table', where spark.sql.catalog.<catalog> is org.apache.iceberg.spark.SparkCatalog.");
            }
            return new CatalogEntry(
                    catalog,
                    Identifier.of(
                            parts.subList(1, parts.size() - 1).toArray(String[]::new), parts.get(parts.size() - 1)),
                    catalog.icebergCatalog(),
                    TableIdentifier.of(parts.stream().skip(1).toArray(String[]::new)));
        }
    }

    ExportedTable(SparkSession spark, ExportTarget target) {
        this.spark = spark;
        this.target = target;
        Configuration hadoop = SessionInternals.hadoopConf(spark);
        HadoopTables tables = new HadoopTables(hadoop);
        catalogEntry = target.isFolder() ? null : CatalogEntry.of(spark, target);
        Optional<TableOperations> found = load(tables, target, catalogEntry);
        exists = found.isPresent();
        if (found.isPresent()) {
            operations = found.get();
            start = operations.refresh();
        } else {
            // Iceberg renumbers the columns that a table is created with. To keep Varve's field ids, start with no
            // columns and add them before the first commit.
            org.apache.iceberg.Schema none = new org.apache.iceberg.Schema();
            BaseTransaction creation = (BaseTransaction) (catalogEntry == null
                            ? tables.buildTable(target.name(), none)
                            : catalogEntry.iceberg().buildTable(catalogEntry.identifier(), none))
                    .withProperty(TableProperties.FORMAT_VERSION, "2")
                    .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
                    .createTransaction();
            operations = creation.underlyingOps();
            start = creation.currentMetadata();
        }
        folder = new ExportFolder(start.location(), hadoop);
    }

    ExportTarget target() {
        return target;
    }

    TableOperations operations() {
        return operations;
    }

    TableMetadata start() {
        return start;
    }

    ExportFolder folder() {
        return folder;
    }

    boolean exists() {
        return exists;
    }

    /** The id of the Varve snapshot that the export shows. */
    Optional<Long> shownSnapshot() {
        return Optional.ofNullable(start.currentSnapshot()).flatMap(ExportHistory::source);
    }

    /** Whether another writer is known to have committed since the table was opened, and before this one tried to. */
    boolean wasOvertaken() {
        try {
            return !committing
                    && !Objects.equals(
                            start.metadataFileLocation(),
                            new ExportedTable(spark, target).start.metadataFileLocation());
        } catch (RuntimeException unreachable) {
            return false;
        }
    }

    /**
     * Fails unless a writer may refresh the export after its commit. A writer does not create the Iceberg table, because
     * {@code drop_export} may have just removed it.
     */
    void requireFitToFollow(TableState table) {
        if (!exists) {
            throw VarveException.of(
                    "VARVE_EXPORT_FAILED",
                    "There is no Iceberg table at " + target.name() + ", and a commit does not create one.",
                    "Create it with export_iceberg, or give the export up with drop_export.");
        }
        if (operations instanceof HadoopTableOperations
                && !TableSettings.of(table.version().definition()).singleWriter()
                && FolderCommit.in(folder, false).isEmpty()) {
            throw VarveException.of(
                    "VARVE_UNSAFE_STORAGE",
                    "Cannot refresh " + target.name()
                            + " after each commit: its storage cannot create a file only if it"
                            + " is absent, so two writers could overwrite each other's refresh.",
                    "Export to a table in a Hive, JDBC or REST catalog of Iceberg; or set the table property 'single-writer' = 'true' if no two commits will ever overlap.");
        }
    }

    /** The error to raise if the table must not be exported to this target. */
    Optional<VarveException> reasonToRefuse(TableState table) {
        String root = table.store().paths().root();
        if (folder.isWithin(root)) {
            return refusal("it lies in the table's own folder, where cleaning would take it for orphans");
        } else if (!exists) {
            return obstacle(table).flatMap(this::refusal);
        }
        String uuid = table.version().uuid();
        String source = start.property(TABLE_LOCATION, root);
        if (!uuid.equals(start.property(TABLE_UUID, null))) {
            return refusal("there is an Iceberg table that is no export of " + table.name());
        } else if (!target.name().equals(start.property(EXPORT_NAME, null))) {
            return refusal("that table is exported under the name " + start.property(EXPORT_NAME, null));
        } else if (!source.equals(root)
                && TableStore.at(source, table.store().conf())
                        .latestIfExists()
                        .filter(other -> other.uuid().equals(uuid))
                        .isPresent()) {
            return refusal("it is the export of " + source + ", of which " + table.name() + " is a copy");
        } else if (start.currentSnapshot() != null
                && ExportHistory.source(start.currentSnapshot()).isEmpty()) {
            return Optional.of(VarveException.of(
                    "VARVE_EXPORT_MODIFIED",
                    "Another program has written to the export " + target.name()
                            + ", and a refresh would discard its work.",
                    "Roll the Iceberg table back to its last exported snapshot, or release it with drop_export."));
        }
        return Optional.empty();
    }

    /**
     * Sets the properties that identify the export. It also turns {@code gc.enabled} off, so that Iceberg refuses to
     * delete the Varve files that the export names. The other properties are defaults, which users may change.
     */
    TableMetadata withExportProperties(TableMetadata metadata, TableState table) {
        Map<String, String> properties = new HashMap<>(Map.of(
                TABLE_UUID,
                table.version().uuid(),
                TABLE_LOCATION,
                table.store().paths().root(),
                EXPORT_NAME,
                target.name(),
                TableProperties.GC_ENABLED,
                "false"));
        Map<String, String> defaults = new HashMap<>();
        // Before 1.10, Iceberg's vectorized reader fails on DELTA_BINARY_PACKED, which Varve's files use.
        defaults.put(TableProperties.PARQUET_VECTORIZATION_ENABLED, "false");
        if (TableSettings.of(table.version().definition()).refreshesExportsOnCommit()) {
            defaults.put(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, LIVE_METADATA_FILES);
        }
        defaults.keySet().removeAll(metadata.properties().keySet());
        properties.putAll(defaults);
        properties.entrySet().removeAll(metadata.properties().entrySet());
        return TableMetadata.buildFrom(metadata).setProperties(properties).build();
    }

    /** Whether the current snapshot is the last one committed, and names the table's files where they are now. */
    boolean canBeContinued(TableState table) {
        return start.currentSnapshot() != null
                && start.currentSnapshot().sequenceNumber() == start.lastSequenceNumber()
                && table.store().paths().root().equals(start.property(TABLE_LOCATION, null));
    }

    boolean isHintStale() {
        return exists
                && operations instanceof HadoopTableOperations
                && folder.isHintStale(start.metadataFileLocation());
    }

    /**
     * Commits, and returns the new metadata. Fails if another writer has committed since the table was opened.
     *
     * @param singleWriter whether a plain rename will do on a local mount that has no hard links
     */
    TableMetadata commit(TableMetadata next, boolean singleWriter) {
        boolean inFolder = operations instanceof HadoopTableOperations;
        TableMetadata base = exists || inFolder ? operations.refresh() : null;
        if (!Objects.equals(base == null ? null : base.metadataFileLocation(), start.metadataFileLocation())) {
            throw new CommitFailedException("Another writer committed first");
        }
        committing = true;
        Optional<FolderCommit> exclusive = inFolder ? FolderCommit.in(folder, singleWriter) : Optional.empty();
        if (exclusive.isPresent()) {
            exclusive.get().commit(base, next);
        } else {
            operations.commit(base, next);
        }
        invalidateCache(catalogEntry);
        return operations.refresh();
    }

    /** Removes the table, but none of the files that its snapshots name. */
    void drop() {
        committing = true;
        if (catalogEntry != null) {
            catalogEntry.iceberg().dropTable(catalogEntry.identifier(), false);
        }
        folder.deleteVersions();
    }

    /**
     * Describes what is in the way of a new export, if anything. Files with an export's names are allowed only if the
     * table already records this export: an interrupted first run leaves such files, but pins its snapshot first.
     */
    private Optional<String> obstacle(TableState table) {
        if (catalogEntry != null && catalogEntry.spark().tableExists(catalogEntry.name())) {
            return Optional.of("there is a table of that name that is not an Iceberg table");
        }
        Optional<Path> file = folder.findUnrelatedFile()
                .or(() -> Exports.of(table).contains(target)
                        ? Optional.empty()
                        : folder.exportedFiles().stream().findFirst());
        return file.map(path -> "its folder is not empty, but holds " + path);
    }

    private Optional<VarveException> refusal(String cause) {
        return Optional.of(VarveException.of(
                "VARVE_EXPORT_TARGET_TAKEN",
                "Cannot export to " + target.name() + ": " + cause + ".",
                CHOOSE_ANOTHER_TARGET));
    }

    private static Optional<TableOperations> load(
            HadoopTables tables, ExportTarget target, @Nullable CatalogEntry catalogEntry) {
        invalidateCache(catalogEntry);
        try {
            Object table = catalogEntry == null
                    ? tables.load(target.name())
                    : catalogEntry.iceberg().loadTable(catalogEntry.identifier());
            if (table instanceof HasTableOperations base) {
                return Optional.of(base.operations());
            }
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    target.name() + " is one of Iceberg's metadata tables.",
                    "Choose another name.");
        } catch (NoSuchTableException absent) {
            return Optional.empty();
        }
    }

    private static void invalidateCache(@Nullable CatalogEntry catalogEntry) {
        if (catalogEntry != null) {
            catalogEntry.spark().invalidateTable(catalogEntry.name());
        }
    }
}
