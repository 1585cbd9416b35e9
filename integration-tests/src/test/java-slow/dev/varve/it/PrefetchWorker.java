package dev.varve.it;

import dev.varve.benchmark.S3Server;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The process of {@link S3FaultTest#sixteenTasksStayWithinTheirBudgets}. Sixteen tasks each read a whole table on S3.
 * They all pause at their first row, until a line arrives on standard input. The arguments are S3's port and the table.
 */
final class PrefetchWorker {
    static final int TASKS = 16;

    private static final CountDownLatch PAUSED = new CountDownLatch(TASKS);
    private static final CountDownLatch GO_ON = new CountDownLatch(1);

    private PrefetchWorker() {}

    public static void main(String[] arguments) throws Exception {
        SparkSession spark = SparkSession.builder()
                .master("local[" + TASKS + "]")
                .config("spark.ui.enabled", "false")
                .config("spark.default.parallelism", "1")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.sql.parquet.columnarReaderBatchSize", "100")
                .getOrCreate();
        S3Server.s3aSettings(Integer.parseInt(arguments[0])).forEach(spark.conf()::set);
        Dataset<Long> lengths = spark.read()
                .format("varve")
                .load(arguments[1])
                .coalesce(1)
                .mapPartitions((MapPartitionsFunction<Row, Long>) PrefetchWorker::totalLength, Encoders.LONG());
        CompletableFuture<List<Long>> totals =
                CompletableFuture.supplyAsync(() -> Collections.nCopies(TASKS, lengths.javaRDD()).stream()
                        .reduce(JavaRDD::union)
                        .orElseThrow()
                        .collect());

        PAUSED.await();
        System.out.println("paused");
        System.in.read();
        GO_ON.countDown();
        System.out.println(totals.get().stream().distinct().toList());
        System.exit(0);
    }

    private static Iterator<Long> totalLength(Iterator<Row> rows) throws InterruptedException {
        long total = rows.next().getString(0).length();
        PAUSED.countDown();
        GO_ON.await();
        while (rows.hasNext()) {
            total += rows.next().getString(0).length();
        }
        return List.of(total).iterator();
    }
}
