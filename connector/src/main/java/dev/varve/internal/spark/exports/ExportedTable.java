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

/** The Iceberg table at an export's target as it was when opened, or the makings of one. */
final class ExportedTable {
    private static final String TABLE_UUID = "varve.table-uuid";
    private static final String TABLE_LOCATION = "varve.table-location";
    private static final String EXPORT_NAME = "varve.export-name";
    private static final String ELSEWHERE =
            "Choose another target. If the table lists this one among its exports, release it with drop_export.";

    private final ExportTarget target;
    private final TableOperations operations;
    private final TableMetadata start;
    private final boolean exists;
    private final ExportFolder folder;
    private final @Nullable Listing listing;

    /** An entry in one of Iceberg's Spark catalogs. This is the only use of Iceberg's Spark classes. */
    private record Listing(TableCatalog spark, Identifier name, Catalog iceberg, TableIdentifier identifier) {
        static Listing of(SparkSession session, ExportTarget target) {
            List<String> parts = SqlText.tableName(session, target.name());
            CatalogPlugin plugin = SessionCatalogs.namedIn(session, parts).orElse(null);
            if (!(plugin instanceof HasIcebergCatalog catalog)) {
                throw VarveException.of(
                        "VARVE_INVALID_ARGUMENT",
                        target.name() + " does not begin with the name of an Iceberg catalog of this session.",
                        "Name it as 'catalog.namespace.table', where spark.sql.catalog.<catalog> is org.apache.iceberg.spark.SparkCatalog.");
            }
            return new Listing(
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
        listing = target.isFolder() ? null : Listing.of(spark, target);
        Optional<TableOperations> found = load(tables, target, listing);
        exists = found.isPresent();
        if (found.isPresent()) {
            operations = found.get();
            start = operations.refresh();
        } else {
            // Iceberg renumbers the columns that a table is created with, so ours are added before it is first
            // committed.
            org.apache.iceberg.Schema none = new org.apache.iceberg.Schema();
            BaseTransaction creation = (BaseTransaction) (listing == null
                            ? tables.buildTable(target.name(), none)
                            : listing.iceberg().buildTable(listing.identifier(), none))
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

    /** Why the table may not write here, if it may not. */
    Optional<VarveException> objection(TableState table) {
        String root = table.store().paths().root();
        if (folder.isWithin(root)) {
            return refusal("it lies in the table's own folder, where cleaning would take it for orphans");
        } else if (!exists) {
            return occupant(table).flatMap(this::refusal);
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

    /** Marks metadata as this export's. With {@code gc.enabled} off, Iceberg refuses to delete the files that it names. */
    TableMetadata claim(TableMetadata metadata, TableState table) {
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

    boolean hintLags() {
        return exists && operations instanceof HadoopTableOperations && folder.hintLags(start.metadataFileLocation());
    }

    /** Replaces what was opened, and nothing later. Returns the table as it then is. */
    TableMetadata commit(TableMetadata next) {
        TableMetadata base = exists ? operations.refresh() : null;
        if (exists && (base == null || !base.metadataFileLocation().equals(start.metadataFileLocation()))) {
            throw new CommitFailedException("Another writer committed first");
        }
        operations.commit(base, next);
        forget(listing);
        return operations.refresh();
    }

    /** Removes the table, but none of the files that its snapshots name. */
    void drop() {
        if (listing != null) {
            listing.iceberg().dropTable(listing.identifier(), false);
        }
        folder.deleteVersions();
    }

    /** A first export that was cut short leaves files, but only after it has pinned its snapshot. */
    private Optional<String> occupant(TableState table) {
        if (listing != null && listing.spark().tableExists(listing.name())) {
            return Optional.of("there is a table of that name that is not an Iceberg table");
        }
        Optional<Path> file = folder.anythingElse()
                .or(() -> Exports.of(table).contains(target)
                        ? Optional.empty()
                        : folder.exportedFiles().stream().findFirst());
        return file.map(path -> "its folder is not empty, but holds " + path);
    }

    private Optional<VarveException> refusal(String cause) {
        return Optional.of(VarveException.of(
                "VARVE_EXPORT_TARGET_TAKEN", "Cannot export to " + target.name() + ": " + cause + ".", ELSEWHERE));
    }

    private static Optional<TableOperations> load(HadoopTables tables, ExportTarget target, @Nullable Listing listing) {
        forget(listing);
        try {
            Object table = listing == null
                    ? tables.load(target.name())
                    : listing.iceberg().loadTable(listing.identifier());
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

    private static void forget(@Nullable Listing listing) {
        if (listing != null) {
            listing.spark().invalidateTable(listing.name());
        }
    }
}
