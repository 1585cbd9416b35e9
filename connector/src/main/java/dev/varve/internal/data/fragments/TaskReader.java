package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.List;

/**
 * Opens a reader for the rows of a planned task. Depending on the task, the reader returns them in stored order or its
 * reverse, merges them into a sort order, or skips rows that cannot be among the top N.
 */
public final class TaskReader {
    private TaskReader() {}

    public static Batches open(ScanTask task, ReadContext context, List<Field> columns, ReadCounts counts) {
        boolean isInOrder = task.order().isEmpty()
                || (task.runs().size() <= 1 && task.unsorted().isEmpty());
        if (!isInOrder) {
            return merged(task, context, columns, counts);
        }
        List<Split> splits = task.splits().toList();
        return task.order().isEmpty()
                ? inAnyOrder(task, splits, context, columns, counts)
                : ConcatenatedBatches.of(context, splits, columns, counts, direction(task));
    }

    private static Batches merged(ScanTask task, ReadContext context, List<Field> columns, ReadCounts counts) {
        KeyedColumns keyed = KeyedColumns.of(context.schema(), columns, task.order(), task.backwards());
        List<Batches> runs = new ArrayList<>();
        if (!task.unsorted().isEmpty()) {
            runs.add(new SortedBatches(
                    inAnyOrder(task, task.unsorted(), context, keyed.columns(), counts),
                    keyed,
                    context.budget().sharedBy(task.runs().size() + 1)));
        }
        for (List<Split> run : task.runs()) {
            runs.add(ConcatenatedBatches.of(
                    context.sharedBy(task.runs().size()), run, keyed.columns(), counts, direction(task)));
        }
        return new MergedBatches(runs, keyed, columns.size(), context.budget());
    }

    private static SplitReader.Steering direction(ScanTask task) {
        return task.backwards() ? SplitReader.Steering.REVERSE : SplitReader.Steering.NONE;
    }

    private static Batches inAnyOrder(
            ScanTask task, List<Split> splits, ReadContext context, List<Field> columns, ReadCounts counts) {
        ScanTask.TopRows top = task.top();
        if (top == null) {
            return ConcatenatedBatches.of(context, splits, columns, counts);
        }
        RowArrangement.TopPerKey perKey = top.perKey();
        TopRowChooser chooser = perKey == null
                ? new TopNThreshold(
                        top.wanted(), context.schema().field(top.wanted().fieldId()), context.budget())
                : new TopRowsPerKey(perKey, context.schema(), context.budget());
        LookAhead lookAhead = new LookAhead(context.likelyToStopAfter(chooser.likelyRows()), counts);
        // A split is narrowed when its group begins, so its filter reflects all rows of the earlier groups.
        return new ConcatenatedBatches(
                splits.stream()
                        .map(split -> new SplitReader(
                                context,
                                chooser.narrow(split, top.keyOf(split)),
                                columns,
                                lookAhead,
                                chooser.steering(top.keyOf(split))))
                        .iterator(),
                lookAhead);
    }
}
