package dev.varve.internal.scan;

import dev.varve.internal.metadata.Fragment;
import java.util.Comparator;
import java.util.List;

/**
 * Decides how large tasks should be. The <b>weight</b> of a split or task is the cost of reading it, in bytes.
 *
 * @param maxTaskBytes about the most that one task should read
 * @param openCostBytes the cost of opening a fragment, as the bytes that could be read in the same time
 * @param parallelism how many tasks can run at once
 */
public record TaskSizing(long maxTaskBytes, long openCostBytes, int parallelism) {
    /**
     * Limits the cost of opening to the size of one task. Otherwise a small fragment could be cut into thousands of
     * splits.
     */
    public TaskSizing {
        maxTaskBytes = Math.max(1, maxTaskBytes);
        openCostBytes = Math.max(0, Math.min(openCostBytes, maxTaskBytes));
        parallelism = Math.max(1, parallelism);
    }

    /**
     * The weight that each task should have in a scan whose weight is {@code total}. The tasks make whole rounds of the cores, so
     * that no core is idle during the last one.
     */
    public long targetWeight(long total) {
        long perCore = Math.max(1, divideRoundingUp(total, parallelism));
        long rounds = divideRoundingUp(perCore, maxTaskBytes);
        return Math.max(openCostBytes, divideRoundingUp(perCore, rounds));
    }

    /** The number of tasks for a scan whose weight is {@code total}. */
    int tasks(long total) {
        return Math.toIntExact(divideRoundingUp(total, targetWeight(total)));
    }

    /** The quotient, rounded up. */
    public static long divideRoundingUp(long total, long divisor) {
        return -Math.floorDiv(-total, divisor);
    }

    /** The cost of reading a split, in bytes. It is never zero. */
    long weight(Split split) {
        Fragment fragment = split.fragment();
        long whole = Math.max(1, fragment.files().valueBytes()) + openCostBytes;
        return (long) Math.ceil(whole * ((double) (split.end() - split.start()) / fragment.rows()));
    }

    long weight(List<Split> splits) {
        long weight = 0;
        for (Split split : splits) {
            weight += weight(split);
        }
        return weight;
    }

    /** Sorts lists of splits by descending weight. Lists of equal weight keep their order. */
    List<List<Split>> heaviestFirst(List<List<Split>> lists) {
        record WeightedSplits(List<Split> splits, long weight) {}
        return lists.stream()
                .map(splits -> new WeightedSplits(splits, weight(splits)))
                .sorted(Comparator.comparingLong(WeightedSplits::weight).reversed())
                .map(WeightedSplits::splits)
                .toList();
    }
}
