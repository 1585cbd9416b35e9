package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.config.Options;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.fragments.StructPruning;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.spark.catalyst.StreamSchemas;
import dev.varve.internal.spark.catalyst.statements.RunningWrite;
import dev.varve.internal.spark.catalyst.statements.StreamColumns;
import dev.varve.internal.spark.rowlevel.MetadataDelete;
import dev.varve.internal.spark.rowlevel.VarveRowLevelOperation;
import dev.varve.internal.spark.scan.ScanSpec;
import dev.varve.internal.spark.scan.VarveScanBuilder;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.spark.selection.Selection;
import dev.varve.internal.spark.session.SparkMetadataColumn;
import dev.varve.internal.spark.write.VarveWriteBuilder;
import dev.varve.internal.spark.write.WriteOptions;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsDeleteV2;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** A table, as Spark sees it. */
public record VarveTable(NamedTable named, Route route)
        implements SparkConstraints.OfTable,
                PartitionStatements,
                SupportsRead,
                SupportsWrite,
                SupportsMetadataColumns,
                SupportsRowLevelOperations,
                SupportsDeleteV2 {

    /** How Spark reached the table. */
    public enum Route {
        /**
         * Through a Varve catalog. Spark can evaluate the partition transforms, because it finds them in that catalog.
         */
        VARVE_CATALOG,
        /**
         * Through a Varve catalog, as the target of a {@code DELETE}. This route makes the table unequal to the one
         * that queries see. Otherwise Spark would replace the target with cached rows, and then fail to delete from
         * them.
         */
        DELETE_TARGET,
        /** Through Spark's session catalog. */
        SESSION_CATALOG,
        /** By its path. Batch writes go through {@link PathWrite}. */
        PATH
    }

    /** The target of a write that Varve plans itself. */
    public static VarveTable target(TableState state) {
        return new VarveTable(NamedTable.plain(state), Route.VARVE_CATALOG);
    }

    /** Returns this table with a schema change that the statement will commit together with its rows. */
    public VarveTable evolved(TableState changed) {
        return new VarveTable(new NamedTable(changed, named.stored(), false), route);
    }

    @Override
    public TableState state() {
        return named.state();
    }

    @Override
    public String name() {
        return state().name();
    }

    /**
     * Spark serves a name from its cache if the table's id is unchanged. The session's settings can point one name at different
     * branches, so the id includes the branch.
     */
    @SuppressWarnings("MissingOverride") // Since Spark 4.1.
    public String id() {
        return state().version().uuid()
                + (state().ref().equals(TableVersion.MAIN) || state().pinned() ? "" : "/" + state().ref());
    }

    /**
     * Before Spark runs a statement, it reloads from the catalog every table that reports a version. That would lose an
     * uncommitted schema change or the {@code DELETE_TARGET} route, so those tables report none.
     */
    @SuppressWarnings("MissingOverride") // Since Spark 4.1.
    public @Nullable String version() {
        return state().schemaChange() == null && route != Route.DELETE_TARGET
                ? Long.toString(state().version().version())
                : null;
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return StreamSchemas.forCaller(SparkTypes.declared(state().schema().fields()));
    }

    @Override
    public Transform[] partitioning() {
        return DeclaredLayout.transforms(state());
    }

    @Override
    public Map<String, String> properties() {
        Map<String, String> properties =
                DeclaredProperties.shown(state().version().definition());
        properties.put(TableCatalog.PROP_PROVIDER, DeclaredProperties.PROVIDER);
        properties.put(TableCatalog.PROP_LOCATION, state().store().paths().root());
        properties.put(
                state().store().registration().isExternal()
                        ? TableCatalog.PROP_EXTERNAL
                        : TableCatalog.PROP_IS_MANAGED_LOCATION,
                "true");
        return properties;
    }

    @Override
    public Set<TableCapability> capabilities() {
        Set<TableCapability> capabilities = EnumSet.of(
                TableCapability.BATCH_READ,
                TableCapability.MICRO_BATCH_READ,
                TableCapability.STREAMING_WRITE,
                TableCapability.TRUNCATE);
        if (route != Route.PATH) {
            capabilities.addAll(List.of(
                    TableCapability.BATCH_WRITE,
                    TableCapability.OVERWRITE_BY_FILTER,
                    TableCapability.OVERWRITE_DYNAMIC));
        }
        if (route == Route.VARVE_CATALOG) {
            // Since Spark 4.1.
            Arrays.stream(TableCapability.values())
                    .filter(known -> known.name().equals("AUTOMATIC_SCHEMA_EVOLUTION"))
                    .forEach(capabilities::add);
        }
        return capabilities;
    }

    @Override
    public MetadataColumn[] metadataColumns() {
        return SparkMetadataColumn.of(state());
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
        SparkSession spark = SparkSession.active();
        Selection selection = named.forRead(spark, given.asCaseSensitiveMap());
        TableState selected = selection.table();
        boolean ordered = selection.options().flag("ordered");
        List<Integer> order = selected.structure().sortOrder().fields();
        if (ordered && order.isEmpty()) {
            throw VarveException.of(
                    "VARVE_NO_SORT_ORDER",
                    "Cannot read " + name() + " in order: it has no sort order.",
                    "Set the 'sort-order' property, or use ORDER BY.");
        }
        ScanSpec start = new ScanSpec(
                selected,
                StructPruning.requested(
                        selected.schema(), SparkTypes.stored(state().schema().fields())),
                selection.rows(),
                Filter.all(),
                ordered ? new RowArrangement.Ranges(order) : new RowArrangement.Free());
        return new VarveScanBuilder(spark, start, selection.options());
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        SparkSession spark = SparkSession.active();
        Map<String, String> given =
                Options.combineForWrite(info.options().asCaseSensitiveMap(), RunningWrite.withheldOptions(spark, this));
        requireOwnPath(info.options().get("path"));
        Selection selection = named.forWrite(spark, given);
        WriteOptions options = new WriteOptions(selection.options());
        TableState table = DeclaredProperties.apply(spark, selection.table(), given);
        // Spark has already fitted a batch write to the table, so only a stream's columns can differ here.
        if (options.options().flag("mergeSchema") && !StreamColumns.alreadyFit(table, info.schema())) {
            table = TableChanges.merge(table.refreshed(), info.schema());
        }
        return VarveWriteBuilder.of(spark, table, route == Route.VARVE_CATALOG, options, info);
    }

    @Override
    public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
        return () ->
                new VarveRowLevelOperation(SparkSession.active(), named, route == Route.VARVE_CATALOG, info.command());
    }

    @Override
    public boolean canDeleteWhere(Predicate[] predicates) {
        return new MetadataDelete(SparkSession.active(), named).canDelete(predicates);
    }

    @Override
    public void deleteWhere(Predicate[] predicates) {
        new MetadataDelete(SparkSession.active(), named.refreshed()).run(predicates);
    }

    @SuppressWarnings("MissingOverride") // Since Spark 4.3.
    public boolean truncateTable(CaseInsensitiveStringMap options) {
        new MetadataDelete(SparkSession.active(), named.refreshed())
                .run(new Predicate[0], options.asCaseSensitiveMap(), Filter.all());
        return true;
    }

    @Override
    public String toString() {
        return name();
    }

    /** When Spark appends to a table by name, it passes a {@code path} on without looking at it. */
    private void requireOwnPath(@Nullable String path) {
        if (route == Route.VARVE_CATALOG
                && path != null
                && (path.startsWith("/") || path.contains(":/"))
                && !TableStore.at(path, state().store().conf())
                        .paths()
                        .equals(state().store().paths())) {
            throw VarveException.of(
                    "VARVE_CONFLICTING_OPTIONS",
                    "The write names both the table " + name() + " and the path " + path + ", but the table is at "
                            + state().store().paths().root() + ".",
                    "Leave the path out, or write to it with save.");
        }
    }
}
