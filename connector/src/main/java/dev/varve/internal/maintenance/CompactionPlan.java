package dev.varve.internal.maintenance;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.scan.ScanInput;
import dev.varve.internal.scan.ScanPlan;
import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.scan.TaskPlanner;
import dev.varve.internal.scan.TaskSizing;
import dev.varve.internal.types.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a compaction reads the rows of a group and divides them into new fragments.
 *
 * @param tasks the reads. Unless the plan repartitions, each task delivers its rows in the table's sort order, and no
 *     two tasks overlap in their range of sort keys.
 * @param partition the partition of all the rows. It is null if the plan repartitions: the rows must be sorted into their
 *     new partitions, because they were written under an earlier partition spec.
 * @param fragmentRows the most rows that one new fragment may hold
 */
public record CompactionPlan(List<ScanTask> tasks, @Nullable List<Value> partition, long fragmentRows) {
    /** The size of a task is only an estimate. A task may exceed it by this factor and still write one fragment. */
    private static final double SIZE_TOLERANCE = 1.25;

    public static CompactionPlan of(TableDefinition definition, RewriteGroup group) {
        TableStructure structure = definition.structure();
        List<LiveFragment> inputs = group.fragments();
        long outputFragments =
                divideToAtLeastOne(group.bytes(), TableSettings.of(definition).targetFragmentSize());
        long storedBytes = inputs.stream()
                .mapToLong(live -> live.fragment().files().valueBytes())
                .sum();
        long rows =
                inputs.stream().mapToLong(live -> live.fragment().liveRows()).sum();
        ScanInput input = ScanInput.of(
                inputs,
                new ScanInput.Request(
                        structure,
                        structure.schema(),
                        Filter.all(),
                        Filter.all(),
                        new TaskSizing(divideToAtLeastOne(storedBytes, outputFragments), 0, 1)));
        List<Value> partition = inputs.get(0).placement().partition();
        boolean repartitions = inputs.stream()
                .map(LiveFragment::placement)
                .anyMatch(placement -> placement.specId() != structure.defaultSpecId()
                        || Value.compareKeys(placement.partition(), partition) != 0);
        List<Integer> order = repartitions ? List.of() : structure.sortOrder().fields();
        ScanPlan plan = order.isEmpty() || outputFragments == 1
                ? TaskPlanner.merged(input, order)
                : TaskPlanner.ranges(input, order);
        return new CompactionPlan(plan.tasks(), repartitions ? null : partition, (long)
                Math.ceil(SIZE_TOLERANCE * rows / outputFragments));
    }

    private static long divideToAtLeastOne(long total, long divisor) {
        return Math.max(1, TaskSizing.divideRoundingUp(total, divisor));
    }
}
