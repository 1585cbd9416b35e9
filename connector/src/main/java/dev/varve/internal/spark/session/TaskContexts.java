package dev.varve.internal.spark.session;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SerializableHadoopConf;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TablePartitionSpace;
import dev.varve.internal.table.TableState;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Collects on the driver the settings that tasks need in order to read or write a table's files. */
public final class TaskContexts {
    private static final int LOCAL_READ_AHEAD = 256 << 10;
    private static final int REMOTE_READ_AHEAD = 4 << 20;

    private TaskContexts() {}

    public static ReadContext reading(SparkSession spark, TableState table) {
        return reading(spark, access(spark, table.store()), table.structure());
    }

    /** For reading what a writer has written, also to a table that does not exist yet. */
    public static ReadContext reading(SparkSession spark, WriteContext written) {
        return reading(spark, written.files(), written.structure());
    }

    public static WriteContext writing(
            SparkSession spark, String tableName, TableStore store, TableDefinition definition) {
        return new WriteContext(
                tableName,
                access(spark, store),
                definition.structure(),
                TableSettings.of(definition),
                TablePartitionSpace.of(definition)
                        .map(TablePartitionSpace::allowedValues)
                        .orElse(Map.of()),
                definition.uniqueKey());
    }

    public static TableAccess access(SparkSession spark, TableStore store) {
        return new TableAccess(store.paths(), SerializableHadoopConf.broadcast(spark.sparkContext(), store.conf()));
    }

    private static ReadContext reading(SparkSession spark, TableAccess files, TableStructure structure) {
        return new ReadContext(
                files,
                structure.schema(),
                structure.timeColumns().insert(),
                budget(spark, files.paths().root().startsWith("file:")));
    }

    /** A task may take a quarter of its share of the heap. The rest is for Spark's operators and for writers. */
    private static ReadBudget budget(SparkSession spark, boolean localFiles) {
        return new ReadBudget(
                SessionInternals.parquetBatchRows(spark),
                ReadBudget.DEFAULT.batchBytes(),
                localFiles ? LOCAL_READ_AHEAD : REMOTE_READ_AHEAD,
                Math.max(ReadBudget.DEFAULT.taskBytes(), SessionInternals.heapPerTask(spark) / 4));
    }
}
