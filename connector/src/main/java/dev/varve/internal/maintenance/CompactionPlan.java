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
import java.util.List;

/**
 * How the rows of a group are read and cut into fragments.
 *
 * @param tasks unless it repartitions, each delivers the table's order over a range of keys that no other has
 * @param repartitions whether the rows come from an earlier spec, and so must be sorted into their new partitions
 * @param fragmentRows the most rows that one new fragment takes
 */
public record CompactionPlan(List<ScanTask> tasks, boolean repartitions, long fragmentRows) {
    /** A range of keys is only estimated, so it may be this much too large before it is cut in two. */
    private static final double LEEWAY = 1.25;

    public static CompactionPlan of(TableDefinition definition, RewriteGroup group) {
        TableStructure layout = definition.layout();
        List<LiveFragment> inputs = group.fragments();
        long outputs = shares(group.bytes(), TableSettings.of(definition).targetFragmentSize());
        long stored = inputs.stream()
                .mapToLong(live -> live.fragment().files().valueBytes())
                .sum();
        long rows =
                inputs.stream().mapToLong(live -> live.fragment().liveRows()).sum();
        ScanInput input = ScanInput.of(inputs, new ScanInput.Request(layout, layout.schema(), Filter.all(), Filter.all(), new TaskSizing(shares(stored, outputs), 0, 1)));
        boolean repartitions = inputs.stream().anyMatch(live -> live.placement().specId() != layout.defaultSpecId());
        List<Integer> order = repartitions ? List.of() : layout.sortOrder().fields();
        ScanPlan plan =
                order.isEmpty() || outputs == 1 ? TaskPlanner.merged(input, order) : TaskPlanner.ranges(input, order);
        return new CompactionPlan(plan.tasks(), repartitions, (long) Math.ceil(LEEWAY * rows / outputs));
    }

    private static long shares(long total, long divisor) {
        return Math.max(1, TaskSizing.shares(total, divisor));
    }
}
