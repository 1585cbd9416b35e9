package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.commit.RowDelta;
import dev.varve.internal.commit.define.Options;
import dev.varve.internal.plan.Filter;
import dev.varve.internal.spark.interop.HiddenColumn;
import dev.varve.internal.spark.interop.Sessions;
import dev.varve.internal.spark.interop.SparkTypes;
import dev.varve.internal.spark.interop.TableState;
import dev.varve.internal.spark.interop.Transforms;
import dev.varve.internal.spark.interop.Translation;
import dev.varve.internal.spark.read.Arrangement;
import dev.varve.internal.spark.read.OptionFilters;
import dev.varve.internal.spark.read.ScanSpec;
import dev.varve.internal.spark.read.VarveScan;
import dev.varve.internal.spark.read.VarveScanBuilder;
import dev.varve.internal.spark.shims.StreamSchemas;
import dev.varve.internal.spark.update.InsertOnlyMerge;
import dev.varve.internal.spark.update.MetadataDelete;
import dev.varve.internal.spark.update.RowOperation;
import dev.varve.internal.spark.write.VarveWriteBuilder;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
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

/**
 * One version of a table, as Spark sees it.
 *
 * @param hasCatalog whether Spark reached it through a catalog. Batch writes to a bare path go through {@link PathWrite}.
 * @param hasFunctions whether that catalog knows the partition transforms, as Spark's session catalog does not
 */
public record VarveTable(TableState state, boolean hasCatalog, boolean hasFunctions)
        implements SupportsRead, SupportsWrite, SupportsMetadataColumns, SupportsRowLevelOperations, SupportsDeleteV2 {
    public VarveTable(TableState state, boolean hasCatalog) {
        this(state, hasCatalog, hasCatalog);
    }

    @Override
    public String name() {
        return state.name();
    }

    @SuppressWarnings("MissingOverride") // Since Spark 4.1.
    public String id() {
        return state.version().uuid();
    }

    @SuppressWarnings("MissingOverride") // Since Spark 4.1.
    public String version() {
        return Long.toString(state.version().version());
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return StreamSchemas.forCaller(SparkTypes.declared(state.schema().fields()));
    }

    @Override
    public Transform[] partitioning() {
        return state.layout().spec().fields().stream()
                .map(field -> Transforms.of(field, state.schema()))
                .toArray(Transform[]::new);
    }

    @Override
    public Map<String, String> properties() {
        Map<String, String> properties = new TreeMap<>(state.version().properties());
        properties.put(TableCatalog.PROP_PROVIDER, DeclaredProperties.PROVIDER);
        properties.put(TableCatalog.PROP_LOCATION, state.store().paths().root());
        properties.put(TableCatalog.PROP_IS_MANAGED_LOCATION, "true");
        return properties;
    }

    @Override
    public Set<TableCapability> capabilities() {
        Set<TableCapability> capabilities = EnumSet.of(
                TableCapability.BATCH_READ,
                TableCapability.MICRO_BATCH_READ,
                TableCapability.STREAMING_WRITE,
                TableCapability.TRUNCATE);
        if (hasCatalog) {
            capabilities.addAll(List.of(
                    TableCapability.BATCH_WRITE,
                    TableCapability.OVERWRITE_BY_FILTER,
                    TableCapability.OVERWRITE_DYNAMIC));
            // Since Spark 4.1.
            Arrays.stream(TableCapability.values())
                    .filter(known -> known.name().equals("AUTOMATIC_SCHEMA_EVOLUTION") && hasFunctions)
                    .forEach(capabilities::add);
        }
        return capabilities;
    }

    @Override
    public MetadataColumn[] metadataColumns() {
        return HiddenColumn.of(state);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
        SparkSession spark = SparkSession.active();
        Options options = Options.forRead(given.asCaseSensitiveMap());
        if (options.flag("readChangeFeed")) {
            throw new VarveException(
                    "VARVE_UNSUPPORTED_OPTION",
                    "Cannot read the change feed of " + name()
                            + " by an option: Spark does not let an option change a catalog table's columns.",
                    "Read " + name() + ".changes instead.");
        }
        TableState selected = state.select(options, Sessions.zone(spark));
        if (!selected.schema().equals(state.schema())) {
            throw new VarveException(
                    "VARVE_UNSUPPORTED_OPTION",
                    "Cannot read that version of " + name() + " by an option: it had other columns.",
                    "Use VERSION AS OF.");
        }
        List<Integer> order = selected.layout().sortOrder().fields();
        if (options.flag("ordered") && order.isEmpty()) {
            throw new VarveException(
                    "VARVE_NO_SORT_ORDER",
                    "Cannot read " + name() + " in order: it has no sort order.",
                    "Set the 'sort-order' property, or use ORDER BY.");
        }
        ScanSpec start = new ScanSpec(
                selected,
                selected.schema().fields(),
                OptionFilters.of(selected, options, Sessions.zone(spark)),
                Filter.all(),
                options.flag("ordered") ? new Arrangement.Ranges(order) : new Arrangement.Free());
        return new VarveScanBuilder(spark, start, spec -> new VarveScan(spark, spec, options));
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        SparkSession spark = SparkSession.active();
        return new VarveWriteBuilder(
                spark,
                state,
                hasFunctions,
                info,
                InsertOnlyMerge.reads(spark, state).orElse(null));
    }

    @Override
    public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
        return () -> RowOperation.of(SparkSession.active(), state.requireWritable(), hasFunctions, info.command());
    }

    @Override
    public boolean canDeleteWhere(Predicate[] predicates) {
        return metadataDelete(predicates).isPresent();
    }

    @Override
    public void deleteWhere(Predicate[] predicates) {
        RowDelta delete = metadataDelete(predicates).orElseThrow();
        if (!delete.removed().isEmpty()) {
            state.commit(SparkSession.active(), delete);
        }
    }

    @Override
    public String toString() {
        return name();
    }

    private Optional<RowDelta> metadataDelete(Predicate[] predicates) {
        return MetadataDelete.of(
                state.requireWritable(),
                Translation.of(
                        List.of(predicates), state.schema(), state.layout().timeColumns()));
    }
}
