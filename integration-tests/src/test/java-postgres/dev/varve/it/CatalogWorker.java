package dev.varve.it;

import java.util.Arrays;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;

/** A process that appends to a table and updates it in turn until it is killed, and prints a line for each step. */
final class CatalogWorker {
    static final int BATCH_ROWS = 10;

    private CatalogWorker() {}

    /** Takes the table, the number of this life, and then Spark's settings as {@code name=value}. */
    public static void main(String[] arguments) {
        SparkSession.Builder builder = SparkSession.builder()
                .master("local[1]")
                .config("spark.ui.enabled", "false")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.sql.shuffle.partitions", "1")
                .config("spark.sql.catalog.lake", "dev.varve.spark.VarveCatalog");
        Arrays.stream(arguments)
                .skip(2)
                .map(setting -> setting.split("=", 2))
                .forEach(pair -> builder.config(pair[0], pair[1]));
        SparkSession spark = builder.getOrCreate();
        for (long batch = Long.parseLong(arguments[1]) * 1_000_000; ; batch++) {
            attempt(
                    spark,
                    "append " + batch,
                    "INSERT INTO " + arguments[0] + " SELECT id, " + batch + ", 0 FROM range(" + BATCH_ROWS + ")");
            attempt(spark, "update " + batch, "UPDATE " + arguments[0] + " SET n = n + 1 WHERE batch = 0");
        }
    }

    private static void attempt(SparkSession spark, String step, String statement) {
        System.out.println("begin " + step);
        try {
            spark.sql(statement);
            System.out.println("done " + step);
        } catch (Exception failure) {
            failure.printStackTrace();
            boolean unknown = ExceptionUtils.getStackTrace(failure).contains("VARVE_COMMIT_UNKNOWN");
            System.out.println((unknown ? "unknown " : "failed ") + step);
        }
    }
}
