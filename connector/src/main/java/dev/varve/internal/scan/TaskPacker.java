package dev.varve.internal.scan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Divides the splits of a scan among tasks of about equal weight. */
final class TaskPacker {
    /** A cut moves to the edge of a fragment if that changes a task's weight by no more than this fraction. */
    static final double MAX_IMBALANCE = 1.0 / 32;

    /**
     * About what opening a fragment really costs. Spark's figure is far higher, to limit the files of one task. If cuts were placed
     * by it, a task with a few tiny fragments would be left with little to do.
     */
    private static final long REAL_OPEN_COST_BYTES = 256 << 10;

    private final TaskSizing sizing;
    private final TaskSizing realCosts;
    private final long total;

    TaskPacker(ScanInput input) {
        this(input.sizing(), input.splits());
    }

    TaskPacker(TaskSizing sizing, List<Split> allSplits) {
        this.sizing = sizing;
        realCosts = new TaskSizing(
                sizing.maxTaskBytes(), Math.min(sizing.openCostBytes(), REAL_OPEN_COST_BYTES), sizing.parallelism());
        total = sizing.weight(allSplits);
    }

    /**
     * Cuts a list of splits into slices of about equal weight, and keeps the rows in order. Each given split must cover
     * a whole fragment.
     */
    List<List<Split>> slice(List<Split> sequence) {
        long count = TaskSizing.divideRoundingUp(sizing.weight(sequence), sizing.targetWeight(total));
        double share = (double) realCosts.weight(sequence) / count;
        List<List<Split>> slices = new ArrayList<>();
        List<Split> current = new ArrayList<>();
        long weightBefore = 0;
        long cut = 1;
        for (Split split : sequence) {
            int rows = split.end();
            int start = 0;
            for (; cut < count && cut * share < weightBefore + realCosts.weight(split); cut++) {
                int end = cutPosition(split, cut * share - weightBefore, share);
                if (end > start) {
                    current.add(split.part(start, end));
                    start = end;
                }
                if (!current.isEmpty()) {
                    slices.add(current);
                    current = new ArrayList<>();
                }
            }
            if (start < rows) {
                current.add(start == 0 ? split : split.part(start, rows));
            }
            weightBefore += realCosts.weight(split);
        }
        if (!current.isEmpty()) {
            slices.add(current);
        }
        return slices;
    }

    /**
     * The row position at which to cut a split, about {@code bytesBefore} bytes from its start. A split that costs less
     * to read than to open is not divided.
     */
    private int cutPosition(Split split, double bytesBefore, double share) {
        int rows = split.end();
        double bytesAfter = realCosts.weight(split) - bytesBefore;
        if (sizing.weight(split) <= 2 * sizing.openCostBytes()
                || Math.min(bytesBefore, bytesAfter) <= share * MAX_IMBALANCE) {
            return bytesBefore < bytesAfter ? 0 : rows;
        }
        return (int) Math.round(rows * (bytesBefore / realCosts.weight(split)));
    }

    /**
     * Distributes the splits without dividing any. It takes the heaviest first, and gives each to the task with the
     * least work so far. Within a task, the splits are sorted by fragment id.
     */
    List<List<Split>> distributeWhole(List<Split> splits) {
        record TaskLoad(int index, long weight) {}
        List<List<Split>> tasks = new ArrayList<>();
        PriorityQueue<TaskLoad> lightest =
                new PriorityQueue<>(Comparator.comparingLong(TaskLoad::weight).thenComparingInt(TaskLoad::index));
        for (int index = 0; index < Math.min(splits.size(), sizing.tasks(total)); index++) {
            tasks.add(new ArrayList<>());
            lightest.add(new TaskLoad(index, 0));
        }
        for (Split split : splits.stream()
                .sorted(Comparator.comparingLong((Split each) -> sizing.weight(each))
                        .reversed())
                .toList()) {
            TaskLoad load = lightest.remove();
            tasks.get(load.index).add(split);
            lightest.add(new TaskLoad(load.index, load.weight + sizing.weight(split)));
        }
        tasks.forEach(task -> task.sort(Comparator.comparingLong(Split::fragmentId)));
        return sizing.heaviestFirst(tasks);
    }
}
