package dev.varve.internal.spark.session;

import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.writing.Relocation;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.table.TableState;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.TaskFailureListener;

/**
 * Runs Spark jobs whose tasks write files. If a job succeeds, its files are added to {@code outputs}. If it fails, they
 * are deleted.
 */
public record WritingJobs(SparkSession spark, StartedFiles outputs) {
    /** Work for an executor that writes files. */
    public interface Work<T, R> extends Serializable {
        R run(T item, StartedFiles outputs) throws IOException;
    }

    /** As {@link Jobs#map}. */
    public <T, R> List<R> map(String description, List<T> items, int tasks, Work<T, R> work) {
        return run(work, inTask -> Jobs.map(spark, description, items, tasks, inTask));
    }

    /** As {@link Jobs#mapLarge}. */
    public <T, R> List<R> mapLarge(String description, List<T> items, Work<T, R> work) {
        return run(work, inTask -> Jobs.mapLarge(spark, description, items, inTask));
    }

    /** Writes changes to compacted fragments again, as changes to the fragments that now hold their rows. */
    public List<Relocation.Result> relocate(TableState table, List<Relocation> work) {
        ReadContext reading = TaskContexts.reading(spark, table);
        return map(
                        "move of changes to the compacted fragments of " + table.name(),
                        work,
                        Jobs.tasks(spark),
                        (each, files) -> each.run(reading, files))
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    private <T, R> List<R> run(Work<T, R> work, java.util.function.Function<Function<T, R>, List<R>> job) {
        WriteContext context = outputs.context();
        CollectionAccumulator<String> written = spark.sparkContext().collectionAccumulator();
        List<R> results = null;
        try {
            results = job.apply(item -> {
                StartedFiles ofTask = StartedFiles.uploadingInBackground(context);
                TaskContext.get().addTaskFailureListener((TaskFailureListener) (task, failure) -> ofTask.discard());
                R result = work.run(item, ofTask);
                ofTask.awaitUploads();
                ofTask.paths().forEach(written::add);
                return result;
            });
            outputs.adopt(written.value());
            return results;
        } finally {
            if (results == null) {
                StartedFiles.delete(context.files(), written.value().stream());
            }
        }
    }
}
