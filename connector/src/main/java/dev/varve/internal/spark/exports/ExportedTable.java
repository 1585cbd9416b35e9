package dev.varve.internal.spark.exports;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.SessionCatalogs;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.spark.catalyst.SqlText;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    private final ExportTarget target;
    private final TableOperations operations;
    private final TableMetadata start;
    private final boolean exists;
    private final ExportFolder folder;
    private final @Nullable CatalogEntry catalogEntry;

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
     * delete the Varve files that the export names.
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
        properties.entrySet().removeAll(metadata.properties().entrySet());
        return TableMetadata.buildFrom(metadata).setProperties(properties).build();
    }

    boolean isHintStale() {
        return exists
                && operations instanceof HadoopTableOperations
                && folder.isHintStale(start.metadataFileLocation());
    }

    /** Commits, and returns the new metadata. Fails if another writer has committed since the table was opened. */
    TableMetadata commit(TableMetadata next) {
        TableMetadata base = exists ? operations.refresh() : null;
        if (exists && (base == null || !base.metadataFileLocation().equals(start.metadataFileLocation()))) {
            throw new CommitFailedException("Another writer committed first");
        }
        operations.commit(base, next);
        invalidateCache(catalogEntry);
        return operations.refresh();
    }

    /** Removes the table, but none of the files that its snapshots name. */
    void drop() {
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
