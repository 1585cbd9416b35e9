package dev.varve.internal.spark.imports;

import dev.varve.VarveException;
import dev.varve.internal.scan.TaskSizing;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.Sessions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.SparkSession;

/** Divides the files of a source among Spark tasks. */
final class ImportJobs {
    private ImportJobs() {}

    /** Runs {@code work} on executors. Each task gets consecutive files, with about as many bytes as a scan's task. */
    static <S, R> List<R> run(SparkSession spark, List<S> files, ToLongFunction<S> bytes, Function<List<S>, R> work) {
        TaskSizing sizing = Sessions.sizing(spark);
        long total = files.stream()
                .mapToLong(file -> bytes.applyAsLong(file) + sizing.openCostBytes())
                .sum();
        long target = Math.min(sizing.maxTaskBytes(), total / sizing.parallelism());
        List<List<S>> tasks = new ArrayList<>();
        long weight = 0;
        for (S file : files) {
            if (tasks.isEmpty() || weight >= target) {
                tasks.add(new ArrayList<>());
                weight = 0;
            }
            tasks.get(tasks.size() - 1).add(file);
            weight += bytes.applyAsLong(file) + sizing.openCostBytes();
        }
        try {
            return Jobs.map(spark, "import of " + files.size() + " files", tasks, tasks.size(), work);
        } catch (Exception e) {
            if (e.getCause() instanceof VarveException refusal) {
                throw refusal;
            }
            throw e;
        }
    }
}
