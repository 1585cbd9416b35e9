package dev.varve.internal.data.fragments;

import java.util.Arrays;

/** The lowest scores that the rows of one key have had. A lower score is better. */
final class BestScores {
    /** What to do with a score that equals one of the best. */
    enum Ties {
        /** Any of the tied rows will do, so a further one is not needed. */
        ARBITRARY,
        /** Every tied row is needed, and each counts towards the limit. */
        COUNTED,
        /** Every tied row is needed, and together they count once. */
        COUNTED_ONCE
    }

    /** In ascending order. */
    private long[] scores = new long[1];

    private int count;

    /** The worst score that is needed. */
    private long threshold = Long.MAX_VALUE;

    private boolean full;

    /** Whether a further row with this score would be needed. */
    boolean admits(long score, Ties ties) {
        return score < threshold || (score == threshold && (!full || ties != Ties.ARBITRARY));
    }

    long threshold() {
        return threshold;
    }

    /** Adds a score that is admitted. Returns by how many bytes this object has grown. */
    int add(long score, int limit, Ties ties) {
        boolean isWorst = count == 0 || score > scores[count - 1];
        int found = isWorst ? -count - 1 : Arrays.binarySearch(scores, 0, count, score);
        if (found >= 0 && ties == Ties.COUNTED_ONCE) {
            return 0;
        }
        int before = scores.length;
        if (!full && count == before) {
            scores = Arrays.copyOf(scores, Math.min(limit, 2 * before));
        }
        count += full ? 0 : 1;
        int at = found >= 0 ? found : -found - 1;
        System.arraycopy(scores, at, scores, at + 1, count - 1 - at);
        scores[at] = score;
        full = count == limit;
        threshold = full ? scores[count - 1] : threshold;
        return (scores.length - before) * Long.BYTES;
    }
}
