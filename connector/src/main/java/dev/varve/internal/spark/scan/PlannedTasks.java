package dev.varve.internal.spark.scan;

import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.scan.LimitPlanner;
import dev.varve.internal.scan.ScanInput;
import dev.varve.internal.scan.ScanPlan;
import dev.varve.internal.scan.TaskPlanner;
import dev.varve.internal.scan.TopNPlanner;
import dev.varve.internal.spark.session.OptimizationSwitches;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Type;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/**
 * The tasks of a scan, and what holds for all of them.
 *
 * @param keys the partition fields that have one value in each task and another in every other
 */
public record PlannedTasks(
        List<ScanPartition> partitions, List<Integer> order, List<PartitionField> keys, String explanation) {
    private static final int FEW_TASKS = 64;

    static PlannedTasks of(SparkSession spark, ScanSpec spec, ScanInput input) {
        RowArrangement arrangement = spec.arrangement();
        if (arrangement instanceof RowArrangement.Merged merged) {
            return of(TaskPlanner.merged(input, merged.order()), List.of(), input);
        } else if (arrangement instanceof RowArrangement.Ranges ranges) {
            return of(TaskPlanner.ranges(input, ranges.order()), List.of(), input);
        } else if (arrangement instanceof RowArrangement.Grouped grouped) {
            return grouped(spark, input, grouped.keys(), grouped.order(), true);
        } else if (arrangement instanceof RowArrangement.Top top) {
            return top(input, top);
        } else if (arrangement instanceof RowArrangement.First first) {
            ScanInput fewer = new ScanInput(
                    input.layout(),
                    input.schema(),
                    LimitPlanner.firstRows(input, first.limit()),
                    input.required(),
                    input.advisory(),
                    input.sizing());
            return of(TaskPlanner.free(fewer, List.of()), List.of(), input);
        } else if (arrangement instanceof RowArrangement.ByFragment) {
            ScanPlan plan = TaskPlanner.byFragment(input);
            return of(
                    new ScanPlan(
                            plan.tasks(),
                            List.of(MetadataField.FRAGMENT.id(), MetadataField.POSITION.id()),
                            plan.explanation()),
                    List.of(),
                    input);
        }
        return OptimizationSwitches.ORDER.isOn(spark)
                ? free(spark, spec, input)
                : of(TaskPlanner.free(input, List.of()), List.of(), input);
    }

    private static PlannedTasks free(SparkSession spark, ScanSpec spec, ScanInput input) {
        List<Integer> wanted = input.layout().sortOrder().fields().stream()
                .takeWhile(spec::outputs)
                .toList();
        PlannedTasks plain = of(TaskPlanner.free(input, wanted), List.of(), input);
        List<PartitionField> keys = TaskPlanner.commonPartitionFields(input);
        if (keys.isEmpty() || keys.stream().anyMatch(key -> key.kind().isTime() || !spec.outputs(key.sourceId()))) {
            return plain;
        }
        // Grouping is free if it makes no task too large, too few tasks or very many, and loses no order.
        PlannedTasks grouped = grouped(spark, input, keys, wanted, false);
        int tasks = grouped.partitions.size();
        boolean free = tasks >= Math.min(input.sizing().parallelism(), plain.partitions.size())
                && tasks <= Math.max(FEW_TASKS, 2 * plain.partitions.size())
                && grouped.order.size() >= plain.order.size()
                && grouped.partitions.stream()
                        .allMatch(task -> task.splits()
                                        .mapToLong(split ->
                                                split.fragment().files().valueBytes())
                                        .sum()
                                <= input.sizing().maxTaskBytes());
        return free ? grouped : plain;
    }

    private static PlannedTasks grouped(
            SparkSession spark, ScanInput input, List<PartitionField> keys, List<Integer> order, boolean mayMerge) {
        // With this setting Spark may join on some of the keys, by concatenating groups, and still trust their order.
        boolean regroups = keys.size() > 1
                && Boolean.parseBoolean(spark.sessionState()
                        .conf()
                        .getConfString(
                                "spark.sql.sources.v2.bucketing.allowJoinKeysSubsetOfPartitionKeys.enabled", "false")
                        .strip());
        return of(TaskPlanner.grouped(input, keys, regroups ? List.of() : order, mayMerge), keys, input);
    }

    private static PlannedTasks top(ScanInput input, RowArrangement.Top top) {
        List<TopNPlanner.Candidate> candidates =
                TopNPlanner.plan(input, top.fieldId(), top.descending(), top.nullsFirst(), top.onlyKey(), top.limit());
        int tasks = Math.min(candidates.size(), input.sizing().parallelism());
        List<ScanPartition> partitions = IntStream.range(0, tasks)
                .<ScanPartition>mapToObj(task -> new ScanPartition.Best(
                        top,
                        IntStream.iterate(task, i -> i < candidates.size(), i -> i + tasks)
                                .mapToObj(candidates::get)
                                .toList()))
                .toList();
        return new PlannedTasks(
                partitions,
                List.of(),
                List.of(),
                "top " + top.limit() + " by "
                        + input.schema().field(top.fieldId()).name() + (top.descending() ? " descending" : "")
                        + ", from at most " + candidates.size() + " of "
                        + input.fragments().size() + " fragments");
    }

    private static PlannedTasks of(ScanPlan plan, List<PartitionField> keys, ScanInput input) {
        List<Type> keyTypes =
                keys.stream().map(key -> key.resultType(input.schema())).toList();
        return new PlannedTasks(
                plan.tasks().stream()
                        .<ScanPartition>map(task -> new ScanPartition.Rows(task, keyTypes))
                        .toList(),
                plan.order(),
                keys,
                plan.explanation());
    }
}
