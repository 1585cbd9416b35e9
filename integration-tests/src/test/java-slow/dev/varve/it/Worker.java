package dev.varve.it;

import dev.varve.internal.maintenance.HistoryPolicy;
import dev.varve.internal.maintenance.SnapshotExpiry;
import dev.varve.internal.storage.TableStore;
import dev.varve.spark.Procedures;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Iterator;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;

/** A process that works on the tables of a warehouse until it is killed, and prints a line for each step. */
final class Worker {
    static final int BATCH_ROWS = 10;

    private Worker() {}

    static Process start(String heap, Path log, String... arguments) throws IOException {
        return JavaProcess.start(Worker.class, heap, log, arguments);
    }

    /** Takes a role, the namespace's folder, and the number of this life of the role. */
    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[1]);
        long life = Long.parseLong(arguments[2]);
        if (arguments[0].equals("expirer")) {
            TableStore store =
                    TableStore.at(folder.resolve("t").toString(), new org.apache.hadoop.conf.Configuration());
            repeat(
                    1500,
                    step -> SnapshotExpiry.run(
                            store, new HistoryPolicy(Instant.now().minusSeconds(10), 3)));
        }
        SparkSession spark = session(folder);
        switch (arguments[0]) {
            case "writer" ->
                repeat(
                        200,
                        step -> spark.sql("INSERT INTO lake.t SELECT id, " + batch(life, step) + ", 0 FROM range(0, "
                                + BATCH_ROWS + ", 1, 2)"));
            case "updater" -> repeat(200, step -> spark.sql("UPDATE lake.t SET n = n + 1 WHERE batch = 0"));
            case "compactor" ->
                repeat(500, step -> Procedures.call(spark, "rewrite_data_files", Map.of("table", "lake.t")));
            case "stream-writer" ->
                follow(
                        spark.readStream()
                                .format("rate-micro-batch")
                                .option("rowsPerBatch", BATCH_ROWS)
                                .option("numPartitions", 2)
                                .load()
                                .select("value"),
                        folder,
                        "t");
            case "stream-reader" ->
                follow(spark.readStream().option("maxFilesPerTrigger", 3).table("lake.t"), folder, "copy");
            default -> readInOrder(spark);
        }
        System.exit(0);
    }

    static SparkSession session(Path folder) {
        return SparkSession.builder()
                .master("local[2]")
                .config("spark.ui.enabled", "false")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.sql.shuffle.partitions", "2")
                .config("spark.sql.extensions", "dev.varve.spark.VarveExtensions")
                .config("spark.sql.catalog.lake", "dev.varve.spark.VarveCatalog")
                .config("spark.sql.catalog.lake.warehouse", folder.toString())
                .getOrCreate();
    }

    static long batch(long life, long step) {
        return 1 + life * 1_000_000 + step;
    }

    private static void repeat(long pauseMillis, LongConsumer action) throws InterruptedException {
        for (long step = 0; ; step++) {
            System.out.println("begin " + step);
            try {
                action.accept(step);
                System.out.println("done " + step);
            } catch (Exception failure) {
                failure.printStackTrace();
                System.out.println(
                        String.valueOf(failure.getMessage()).contains("VARVE_COMMIT_UNKNOWN")
                                ? "unknown"
                                : "failed " + step);
            }
            Thread.sleep(pauseMillis);
        }
    }

    private static void follow(Dataset<Row> rows, Path folder, String target) throws Exception {
        StreamingQuery query = rows.writeStream()
                .option("checkpointLocation", folder.resolve("_" + target).toString())
                .toTable("lake." + target);
        for (long seen = -1; !query.awaitTermination(20); ) {
            if (query.lastProgress() != null && query.lastProgress().batchId() > seen) {
                seen = query.lastProgress().batchId();
                System.out.println("done " + seen);
            }
        }
    }

    /** Prints the plan's sorts and shuffles, then how many rows came, and how many of them out of order. */
    private static void readInOrder(SparkSession spark) {
        Dataset<Row> ordered = spark.sql("SELECT * FROM lake.t ORDER BY ts");
        System.out.println(Pattern.compile("Sort |Exchange ")
                .matcher(ordered.queryExecution().executedPlan().toString())
                .results()
                .count());
        long rows = 0;
        long misplaced = 0;
        for (Iterator<Row> each =
                        ordered.select(functions.expr("id + length(s) * 0")).toLocalIterator();
                each.hasNext();
                rows++) {
            misplaced += each.next().getLong(0) == rows ? 0 : 1;
        }
        System.out.println(rows + " " + misplaced);
    }
}
