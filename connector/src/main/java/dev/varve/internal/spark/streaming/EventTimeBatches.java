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
 * Divides the rows of some fragments into batches by event time, so that no row is earlier than one of a previous batch.
 * A fragment is read once for each batch that its times reach into. Rows with no event time go in the first batch, and
 * a span goes by its beginning. A cut is in microseconds; an absent one is the start or the end of time.
 */
record EventTimeBatches(Field event, List<LiveFragment> fragments) {
    private record Amount(double files, double bytes) {}

    /** Spends the budget on all the rows from a cut on, if it allows them. */
    boolean takeRest(@Nullable Long from, BatchBudget budget) {
        Amount rest = amount(from, null);
        boolean fits = budget.allows(rest.files, rest.bytes) || earliest(from) == Long.MAX_VALUE;
        if (fits) {
            budget.spend(rest.files, rest.bytes);
        }
        return fits;
    }

    /** The latest cut that the budget allows, though always a later one than {@code from}. */
    long next(@Nullable Long from, BatchBudget budget) {
        long low = earliest(from) + 1;
        long high = Long.MAX_VALUE;
        while (low < high) {
            // The distance may exceed a signed long.
            long middle = high - ((high - low) >>> 1);
            Amount amount = amount(from, middle);
            if (budget.allows(amount.files, amount.bytes)) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /** The rows between two cuts. */
    Filter rows(@Nullable Long from, @Nullable Long to) {
        return Filter.or(
                TimeFilters.between(event, from, to),
                from == null ? new Filter.IsNull(event.id(), false) : Filter.none());
    }

    /** The fragments that may hold rows between two cuts. */
    List<LiveFragment> holding(@Nullable Long from, @Nullable Long to) {
        return fragments.stream()
                .filter(fragment -> share(fragment, from, to) > 0 || (from == null && mayHoldNull(fragment)))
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

    private Amount amount(@Nullable Long from, @Nullable Long to) {
        double files = 0;
        double bytes = 0;
        for (LiveFragment fragment : fragments) {
            double share = share(fragment, from, to);
            files += share;
            bytes += share * fragment.fragment().files().valueBytes();
        }
        return new Amount(files, bytes);
    }

    /** The part of a fragment between two cuts, if its rows are spread evenly. It is 0 only if no time of it lies there. */
    private static double share(LiveFragment fragment, @Nullable Long from, @Nullable Long to) {
        TimeRange times = fragment.placement().eventTime();
        if (times == null) {
            return from == null ? 1 : 0;
        }
        long first = from == null ? times.min() : Math.max(from, times.min());
        long last = to == null ? times.max() : Math.min(to - 1, times.max());
        return first > last ? 0 : ((double) last - first + 1) / ((double) times.max() - times.min() + 1);
    }
}
