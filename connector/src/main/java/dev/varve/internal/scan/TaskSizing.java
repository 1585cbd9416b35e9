package dev.varve.internal.scan;

import dev.varve.internal.metadata.Fragment;
import java.util.Comparator;
import java.util.List;

/**
 * How large tasks should be.
 *
 * @param maxTaskBytes about the most that one task should read
 * @param openCostBytes what opening a fragment costs, as the bytes that could be read meanwhile
 * @param parallelism how many tasks can run at once
 */
public record TaskSizing(long maxTaskBytes, long openCostBytes, int parallelism) {
    /** The cost of opening is capped at a whole task. Otherwise a small fragment would be cut into thousands of splits. */
    public TaskSizing {
        maxTaskBytes = Math.max(1, maxTaskBytes);
        openCostBytes = Math.max(0, Math.min(openCostBytes, maxTaskBytes));
        parallelism = Math.max(1, parallelism);
    }

    /** The weight of one task when {@code total} is shared out. */
    long target(long total) {
        return Math.max(1, Math.min(maxTaskBytes, Math.max(openCostBytes, shares(total, parallelism))));
    }

    /** How many tasks {@code total} makes. */
    int tasks(long total) {
        return Math.toIntExact(shares(total, target(total)));
    }

    /** The quotient, rounded up. */
    public static long shares(long total, long divisor) {
        return -Math.floorDiv(-total, divisor);
    }

    /** What reading a split costs, in bytes. It is never zero. */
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

    /** Lists of equal weight keep their sequence. */
    List<List<Split>> heaviestFirst(List<List<Split>> lists) {
        record Weighed(List<Split> splits, long weight) {}
        return lists.stream()
                .map(splits -> new Weighed(splits, weight(splits)))
                .sorted(Comparator.comparingLong(Weighed::weight).reversed())
                .map(Weighed::splits)
                .toList();
    }
}
