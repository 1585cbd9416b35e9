package dev.varve.internal.spark.session;

import dev.varve.internal.spark.catalyst.JavaSerialized;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;

/** Runs work other than queries as Spark jobs. Each job has a description that Spark's UI shows. */
public final class Jobs {
    private static final String DESCRIPTION = "spark.job.description";

    private Jobs() {}

    /** Applies {@code work} to each item on executors, in at most {@code tasks} tasks. The results are in the items' order. */
    public static <T, R> List<R> map(
            SparkSession spark, String description, List<T> items, int tasks, Function<T, R> work) {
        return items.isEmpty()
                ? List.of()
                : described(
                                spark,
                                description,
                                () -> spread(spark, items, tasks)
                                        .map(item -> new JavaSerialized<>(work.call(item)))
                                        .collect())
                        .stream()
                        .map(JavaSerialized::get)
                        .toList();
    }

    /** As {@link #map}, for items that may hold megabytes of rows. They travel in a broadcast, which Spark compresses. */
    public static <T, R> List<R> mapLarge(SparkSession spark, String description, List<T> items, Function<T, R> work) {
        if (items.isEmpty()) {
            return List.of();
        }
        Broadcast<JavaSerialized<List<T>>> sent =
                JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(new JavaSerialized<>(items));
        try {
            return map(
                    spark,
                    description,
                    IntStream.range(0, items.size()).boxed().toList(),
                    tasks(spark),
                    index -> work.call(sent.value().get().get(index)));
        } finally {
            sent.destroy();
        }
    }

    /** A number of tasks that is large enough to balance items of different cost. */
    public static int tasks(SparkSession spark) {
        return 4 * spark.sparkContext().defaultParallelism();
    }

    public static <T> JavaRDD<T> spread(SparkSession spark, List<T> items, int tasks) {
        List<JavaSerialized<T>> packed =
                items.stream().map(JavaSerialized::new).collect(Collectors.toCollection(ArrayList::new));
        return JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(packed, Math.max(1, Math.min(items.size(), tasks)))
                .map(JavaSerialized::get);
    }

    public static <R> R described(SparkSession spark, String description, Supplier<R> jobs) {
        SparkContext context = spark.sparkContext();
        String outer = context.getLocalProperty(DESCRIPTION);
        context.setJobDescription("Varve " + description);
        try {
            return jobs.get();
        } finally {
            context.setLocalProperty(DESCRIPTION, outer);
        }
    }

    /** Throws if the task was cancelled. Long-running work calls this between batches. */
    public static void stopIfKilled() {
        if (TaskContext.get().isInterrupted()) {
            throw new TaskKilledException();
        }
    }
}
