package dev.varve.internal.spark.streaming;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.fragments.Batches;
import dev.varve.internal.data.fragments.ConcatenatedBatches;
import dev.varve.internal.data.fragments.LookAhead;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.scan.TaskSizing;
import dev.varve.internal.spark.readers.ReadTask;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.InputPartition;

/** A task that reads changes in order. They may come from several commits. */
record ChangePartition(List<FragmentChanges> changes) implements ReadTask {
    /** Divides changes into tasks of about equal weight. */
    static InputPartition[] pack(SparkSession spark, List<FragmentChanges> changes) {
        TaskSizing sizing = Sessions.sizing(spark);
        ToLongFunction<FragmentChanges> weight = each -> each.changed().bytes() + sizing.openCostBytes();
        long target = sizing.targetWeight(changes.stream().mapToLong(weight).sum());
        List<InputPartition> tasks = new ArrayList<>();
        int first = 0;
        long bytes = 0;
        for (int i = 0; i < changes.size(); i++) {
            bytes += weight.applyAsLong(changes.get(i));
            if (bytes >= target || i == changes.size() - 1) {
                tasks.add(new ChangePartition(List.copyOf(changes.subList(first, i + 1))));
                first = i + 1;
                bytes = 0;
            }
        }
        return tasks.toArray(InputPartition[]::new);
    }

    @Override
    public Batches open(ReadContext context, List<Field> columns, ReadCounts counts) {
        ReadContext share = context.sharedBy(Math.min(changes.size(), ParallelReads.AT_ONCE));
        LookAhead lookAhead = new LookAhead(context, counts);
        List<Supplier<Batches>> readers = new ArrayList<>();
        ParallelReads.forEach(
                changes,
                each -> each.changedPositions(share),
                (each, byType) -> byType.forEach((type, positions) ->
                        readers.add(() -> each.read(context, type, positions, columns, lookAhead))));
        return new ConcatenatedBatches(readers.stream().map(Supplier::get).iterator(), lookAhead);
    }
}
