package dev.varve.internal.spark.streaming;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.scan.TimeFilters;
import dev.varve.internal.types.Field;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Divides the rows of some fragments into batches by event time, so that no batch has a row that is earlier than a row
 * of a previous batch. A watermark then drops none of these rows as late.
 *
 * <p>A <b>cut</b> is a time, in microseconds, at which one batch ends and the next begins. A batch has the rows from
 * its first cut up to, but not including, its second. An absent cut stands for the start or the end of time. Rows with
 * a NULL event time belong to the first batch, and an event with an end is placed by its start. So each row is in
 * exactly one batch. The estimates in this class affect only the size of the batches.
 *
 * <p>A fragment is read once for each batch that its time range overlaps.
 */
record EventTimeBatches(Field event, List<LiveFragment> fragments) {
    private record Size(double files, double bytes) {}

    /** If the budget has room for all the rows from a cut on, charges them to it and returns true. */
    boolean tryTakeRest(@Nullable Long from, MicroBatchLimits budget) {
        Size rest = estimateSize(from, null);
        boolean fits = budget.allows(rest.files, rest.bytes) || earliest(from) == Long.MAX_VALUE;
        if (fits) {
            budget.spend(rest.files, rest.bytes);
        }
        return fits;
    }

    /** The latest cut that the budget allows. It is always later than {@code from}, so the stream makes progress. */
    long nextCut(@Nullable Long from, MicroBatchLimits budget) {
        long low = earliest(from) + 1;
        long high = Long.MAX_VALUE;
        while (low < high) {
            // The distance may exceed a signed long.
            long middle = high - ((high - low) >>> 1);
            Size size = estimateSize(from, middle);
            if (budget.allows(size.files, size.bytes)) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /** A filter for the rows between two cuts. */
    Filter rowsBetween(@Nullable Long from, @Nullable Long to) {
        return Filter.or(
                TimeFilters.between(event, from, to),
                from == null ? new Filter.IsNull(event.id(), false) : Filter.none());
    }

    /** The fragments that may hold rows between two cuts. */
    List<LiveFragment> fragmentsBetween(@Nullable Long from, @Nullable Long to) {
        return fragments.stream()
                .filter(fragment -> fractionBetween(fragment, from, to) > 0 || (from == null && mayHoldNull(fragment)))
                .toList();
    }

    private boolean mayHoldNull(LiveFragment fragment) {
        return !event.required()
                && fragment.stats(event.id(), event.id())
                        .map(stats -> stats.nulls() > 0)
                        .orElse(true);
    }

    /** The first time from a cut on at which there may be a row. */
    private long earliest(@Nullable Long from) {
        long start = from == null ? Long.MIN_VALUE : from;
        return fragments.stream()
                .flatMap(fragment -> Stream.ofNullable(fragment.placement().eventTime()))
                .filter(times -> times.max() >= start)
                .mapToLong(times -> Math.max(start, times.min()))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    private Size estimateSize(@Nullable Long from, @Nullable Long to) {
        double files = 0;
        double bytes = 0;
        for (LiveFragment fragment : fragments) {
            double fraction = fractionBetween(fragment, from, to);
            files += fraction;
            bytes += fraction * fragment.fragment().files().valueBytes();
        }
        return new Size(files, bytes);
    }

    /**
     * Estimates the fraction of a fragment's rows between two cuts, assuming that they are spread evenly. The result is
     * 0 only if the fragment's time range lies wholly outside, which {@link #fragmentsBetween} relies on.
     */
    private static double fractionBetween(LiveFragment fragment, @Nullable Long from, @Nullable Long to) {
        TimeRange times = fragment.placement().eventTime();
        if (times == null) {
            return from == null ? 1 : 0;
        }
        long first = from == null ? times.min() : Math.max(from, times.min());
        long last = to == null ? times.max() : Math.min(to - 1, times.max());
        return first > last ? 0 : ((double) last - first + 1) / ((double) times.max() - times.min() + 1);
    }
}
