package dev.varve.internal.scan;

/**
 * How large tasks should be.
 *
 * @param maxTaskBytes about the most that one task should read
 * @param openCostBytes what opening a fragment costs, as the bytes that could be read meanwhile
 * @param parallelism how many tasks can run at once
 */
public record TaskSizing(long maxTaskBytes, long openCostBytes, int parallelism) {
    /** An opening never counts for more than a whole task, lest a small fragment be cut into thousands. */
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
}
