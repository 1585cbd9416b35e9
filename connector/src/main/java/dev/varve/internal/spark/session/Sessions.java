package dev.varve.internal.spark.session;

import dev.varve.internal.scan.TaskSizing;
import dev.varve.internal.storage.TableStore;
import java.time.ZoneId;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;

/** What Varve takes from a Spark session. */
public final class Sessions {
    private Sessions() {}

    public static ZoneId zone(SparkSession spark) {
        return DateTimeUtils.getZoneId(spark.sessionState().conf().sessionLocalTimeZone());
    }

    /** The table at a location, reached with the session's Hadoop settings and these options. */
    public static TableStore store(SparkSession spark, String location, Map<String, String> options) {
        Configuration configuration = spark.sessionState().newHadoopConf();
        options.forEach((name, value) -> {
            if (value != null && (name.startsWith("fs.") || name.startsWith("dfs."))) {
                configuration.set(name, value);
            }
        });
        return TableStore.at(location, configuration);
    }

    public static TaskSizing sizing(SparkSession spark) {
        SQLConf conf = spark.sessionState().conf();
        return new TaskSizing(
                conf.filesMaxPartitionBytes(),
                conf.filesOpenCostInBytes(),
                spark.sparkContext().defaultParallelism());
    }
}
