package dev.varve.internal.report;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A range of microseconds, ids or pixels. Doubles are exact enough to draw with, and cannot overflow. */
record Interval(double from, double to) {
    double length() {
        return to - from;
    }

    /** The smallest interval that covers the intervals of all items; absent if no item has one. */
    static <T> @Nullable Interval covering(List<T> items, Function<T, @Nullable Interval> spanOf) {
        Interval all = null;
        for (T item : items) {
            Interval one = spanOf.apply(item);
            if (one != null) {
                all = all == null ? one : new Interval(Math.min(all.from, one.from), Math.max(all.to, one.to));
            }
        }
        return all;
    }
}
