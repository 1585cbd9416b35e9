package dev.varve.internal.spark.session;

import dev.varve.internal.scan.TaskSizing;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.storage.TableStore;
import java.time.ZoneId;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/** Reads Varve's settings from a Spark session. */
public final class Sessions {
    private Sessions() {}

    public static ZoneId zone(SparkSession spark) {
        return SessionInternals.zone(spark);
    }

    /**
     * Returns the store at a location. It uses the session's Hadoop settings and the file system settings among the
     * options.
     */
    public static TableStore store(SparkSession spark, String location, Map<String, String> options) {
        Configuration configuration = SessionInternals.hadoopConf(spark);
        options.forEach((name, value) -> {
            if (value != null && (name.startsWith("fs.") || name.startsWith("dfs."))) {
                configuration.set(name, value);
            }
        });
        return TableStore.at(location, configuration);
    }

    public static TaskSizing sizing(SparkSession spark) {
        return new TaskSizing(
                SessionInternals.maxPartitionBytes(spark),
                SessionInternals.fileOpenCostBytes(spark),
                spark.sparkContext().defaultParallelism());
    }
}
