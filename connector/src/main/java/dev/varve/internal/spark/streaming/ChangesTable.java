package dev.varve.internal.spark.streaming;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.spark.catalyst.StreamSchemas;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.spark.selection.Selection;
import dev.varve.internal.spark.session.BackedByTable;
import dev.varve.internal.spark.session.SparkMetadataColumn;
import dev.varve.internal.table.TableState;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A table's change feed: its rows as each commit inserted, updated and deleted them. */
public record ChangesTable(NamedTable named) implements BackedByTable, SupportsRead, SupportsMetadataColumns {
    @Override
    public TableState state() {
        return named.state();
    }

    @Override
    public String name() {
        return state().name() + ".changes";
    }

    @SuppressWarnings("MissingOverride") // Since Spark 4.1.
    public String version() {
        return Long.toString(state().version().version());
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return StreamSchemas.forCaller(
                SparkTypes.declared(ChangeColumns.schema(state()).fields()));
    }

    @Override
    public MetadataColumn[] metadataColumns() {
        return SparkMetadataColumn.of(state());
    }

    @Override
    public Set<TableCapability> capabilities() {
        return Set.of(TableCapability.BATCH_READ, TableCapability.MICRO_BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
        SparkSession spark = SparkSession.active();
        Selection selection = named.forRead(spark, given.asCaseSensitiveMap());
        return new ChangesScanBuilder(spark, selection.table(), selection.options());
    }
}
