package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.List;

/**
 * Opens a reader for the rows of a planned task. Depending on the task, the reader returns them in stored order, merges
 * them into a sort order, or skips rows that cannot be among the top N.
 */
public final class TaskReader {
    private TaskReader() {}

    public static Batches open(ScanTask task, ReadContext context, List<Field> columns, ReadCounts counts) {
        ScanTask.TopRows top = task.top();
        if (top != null) {
            TopNThreshold threshold = new TopNThreshold(
                    top.wanted(), context.schema().field(top.wanted().fieldId()), context.budget());
            LookAhead lookAhead =
                    new LookAhead(context.likelyToStopAfter(top.wanted().limit()), counts);
            // A split is narrowed when its group begins, so its threshold reflects all keys of the earlier groups.
            return new ConcatenatedBatches(
                    task.splits().toList().stream()
                            .map(split -> new SplitReader(
                                    context,
                                    threshold.narrow(split, top.keyOf(split)),
                                    columns,
                                    lookAhead,
                                    threshold.steering(top.keyOf(split))))
                            .iterator(),
                    lookAhead);
        }
        boolean isInOrder = task.order().isEmpty()
                || (task.runs().size() <= 1 && task.unsorted().isEmpty());
        return isInOrder
                ? ConcatenatedBatches.of(context, task.splits().toList(), columns, counts)
                : merged(task, context, columns, counts);
    }

    private static Batches merged(ScanTask task, ReadContext context, List<Field> columns, ReadCounts counts) {
        KeyedColumns keyed = KeyedColumns.of(context.schema(), columns, task.order());
        List<Batches> runs = new ArrayList<>();
        if (!task.unsorted().isEmpty()) {
            runs.add(new SortedBatches(
                    ConcatenatedBatches.of(context, task.unsorted(), keyed.columns(), counts),
                    keyed,
                    context.budget().sharedBy(task.runs().size() + 1)));
        }
        for (List<Split> run : task.runs()) {
            runs.add(ConcatenatedBatches.of(context.sharedBy(task.runs().size()), run, keyed.columns(), counts));
        }
        return new MergedBatches(runs, keyed, columns.size(), context.budget());
    }
}
