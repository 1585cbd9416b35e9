package dev.varve.internal.scan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Shares the splits of a scan out among tasks of about equal weight. */
final class TaskPacker {
    /** A cut moves to the edge of a fragment if that changes the weight of a task by no more than this fraction. */
    static final double SLACK = 1.0 / 32;

    private final TaskSizing sizing;
    private final long total;

    TaskPacker(ScanInput input) {
        sizing = input.sizing();
        total = sizing.weight(input.splits());
    }

    /** Cuts a sequence of whole splits into equal stretches. Reading those in turn reads the sequence. */
    List<List<Split>> slice(List<Split> sequence) {
        long weight = sizing.weight(sequence);
        long count = TaskSizing.shares(weight, sizing.target(total));
        double share = (double) weight / count;
        List<List<Split>> slices = new ArrayList<>();
        List<Split> open = new ArrayList<>();
        long before = 0;
        long cut = 1;
        for (Split split : sequence) {
            int rows = split.end();
            int start = 0;
            for (; cut < count && cut * share < before + sizing.weight(split); cut++) {
                int end = position(split, cut * share - before, share);
                if (end > start) {
                    open.add(split.part(start, end));
                    start = end;
                }
                if (!open.isEmpty()) {
                    slices.add(open);
                    open = new ArrayList<>();
                }
            }
            if (start < rows) {
                open.add(start == 0 ? split : split.part(start, rows));
            }
            before += sizing.weight(split);
        }
        if (!open.isEmpty()) {
            slices.add(open);
        }
        return slices;
    }

    /** Where to cut a split, {@code into} bytes from its start. One that costs less to read than to open stays whole. */
    private int position(Split split, double into, double share) {
        int rows = split.end();
        double beyond = sizing.weight(split) - into;
        if (sizing.weight(split) <= 2 * sizing.openCostBytes() || Math.min(into, beyond) <= share * SLACK) {
            return into < beyond ? 0 : rows;
        }
        return (int) Math.round(rows * (into / sizing.weight(split)));
    }

    /** Deals whole splits out, the heaviest first and each to the lightest task. A task's ids ascend. */
    List<List<Split>> deal(List<Split> splits) {
        record TaskLoad(int index, long weight) {}
        List<List<Split>> tasks = new ArrayList<>();
        PriorityQueue<TaskLoad> lightest =
                new PriorityQueue<>(Comparator.comparingLong(TaskLoad::weight).thenComparingInt(TaskLoad::index));
        for (int index = 0; index < Math.min(splits.size(), sizing.tasks(total)); index++) {
            tasks.add(new ArrayList<>());
            lightest.add(new TaskLoad(index, 0));
        }
        for (Split split : splits.stream()
                .sorted(Comparator.comparingLong((Split each) -> sizing.weight(each)).reversed())
                .toList()) {
            TaskLoad load = lightest.remove();
            tasks.get(load.index).add(split);
            lightest.add(new TaskLoad(load.index, load.weight + sizing.weight(split)));
        }
        tasks.forEach(task -> task.sort(Comparator.comparingLong(Split::fragmentId)));
        return sizing.heaviestFirst(tasks);
    }
}
