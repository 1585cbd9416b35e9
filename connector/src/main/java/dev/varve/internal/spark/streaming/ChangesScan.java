package dev.varve.internal.spark.streaming;

import dev.varve.internal.config.OptionUse;
import dev.varve.internal.config.Options;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.spark.readers.ReaderFactory;
import dev.varve.internal.spark.readers.ScanMetrics;
import dev.varve.internal.spark.selection.OptionFilters;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.storage.VersionHistory;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;

/** A read of the change feed. */
record ChangesScan(SparkSession spark, TableState table, Options options, List<Field> columns, CommitFilter commits)
        implements Scan, Batch {
    private static final int VERSIONS_AT_ONCE = 256;

    @Override
    public StructType readSchema() {
        return SparkTypes.readSchema(table, columns);
    }

    @Override
    public String description() {
        return "Varve changes up to version " + table.version().version();
    }

    @Override
    public ColumnarSupportMode columnarSupportMode() {
        return ColumnarSupportMode.SUPPORTED;
    }

    @Override
    public CustomMetric[] supportedCustomMetrics() {
        return ScanMetrics.all();
    }

    @Override
    public Batch toBatch() {
        options.requireSuitedTo(OptionUse.CHANGES);
        return this;
    }

    @Override
    public MicroBatchStream toMicroBatchStream(String checkpoint) {
        return new CommitStream(spark, table, options, columns, EmittedChanges.EVERY_CHANGE);
    }

    @Override
    public InputPartition[] planInputPartitions() {
        Filter rows = OptionFilters.of(table, options, Sessions.zone(spark));
        VersionHistory history = table.history();
        List<FragmentChanges> changes = ListUtils.partition(commits.versions(table, options), VERSIONS_AT_ONCE).stream()
                .flatMap(versions -> CommitChanges.of(table, history, versions).stream())
                .flatMap(commit -> FragmentChanges.of(
                        spark,
                        table,
                        commit,
                        commit.fragments(),
                        options.flag("insertsOnly") ? EmittedChanges.INSERTS_ONLY : EmittedChanges.EVERY_CHANGE,
                        rows)
                        .stream())
                .toList();
        return ChangePartition.pack(spark, changes);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return ReaderFactory.of(spark, table, columns);
    }
}
