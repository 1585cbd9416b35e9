package dev.varve.internal.spark.catalyst;

import java.time.ZoneId;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;

/** Reads the parts of a session that Spark's public API offers only as unparsed text, or not at all. */
public final class SessionInternals {
    /** Used when executors take all the cores of their machines, because the driver cannot count those cores. */
    private static final int ASSUMED_CORES = 4;

    private SessionInternals() {}

    /** Runs work with this session as the thread's active one. */
    public static <T> T withActive(SparkSession spark, Supplier<T> work) {
        return spark.withActive(work::get);
    }

    /** A new copy of the Hadoop configuration, with the session's settings added. */
    public static Configuration hadoopConf(SparkSession spark) {
        return spark.sessionState().newHadoopConf();
    }

    /** The bytes of an executor's heap, divided by the number of tasks that it runs at once. */
    public static long heapPerTask(SparkSession spark) {
        SparkContext context = spark.sparkContext();
        return context.isLocal()
                ? Runtime.getRuntime().maxMemory()
                        / Math.max(1, SparkContext$.MODULE$.numDriverCores(context.master(), context.conf()))
                : ((long) context.executorMemory() << 20)
                        / context.conf().getInt("spark.executor.cores", ASSUMED_CORES);
    }

    /** The format that Spark fills in when a statement of the active session names none. */
    public static String defaultFormat() {
        return SQLConf.get().defaultDataSourceName();
    }

    public static ZoneId zone(SparkSession spark) {
        return DateTimeUtils.getZoneId(conf(spark).sessionLocalTimeZone());
    }

    public static boolean isCaseSensitive(SparkSession spark) {
        return conf(spark).caseSensitiveAnalysis();
    }

    public static long maxPartitionBytes(SparkSession spark) {
        return conf(spark).filesMaxPartitionBytes();
    }

    public static long fileOpenCostBytes(SparkSession spark) {
        return conf(spark).filesOpenCostInBytes();
    }

    public static int parquetBatchRows(SparkSession spark) {
        return conf(spark).parquetVectorizedReaderBatchSize();
    }

    public static boolean infersPartitionTypes(SparkSession spark) {
        return conf(spark).partitionColumnTypeInferenceEnabled();
    }

    public static boolean readsBinaryAsString(SparkSession spark) {
        return conf(spark).isParquetBinaryAsString();
    }

    public static boolean infersTimestampNtz(SparkSession spark) {
        return conf(spark).parquetInferTimestampNTZEnabled();
    }

    public static boolean readsNanosAsLong(SparkSession spark) {
        return conf(spark).legacyParquetNanosAsLong();
    }

    private static SQLConf conf(SparkSession spark) {
        return spark.sessionState().conf();
    }
}
