package dev.varve.internal.maintenance.verify;

import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The true statistics of the cells that it is shown. */
final class ObservedStats {
    private @Nullable Value least;
    private @Nullable Value greatest;
    private long values;
    private long nulls;
    private long nans;

    void see(Value cell) {
        if (cell.isNull()) {
            nulls++;
            return;
        }
        values++;
        if (cell instanceof Value.Real real && Double.isNaN(real.value())) {
            nans++;
        } else {
            least = least == null || cell.compareTo(least) < 0 ? cell : least;
            greatest = greatest == null || cell.compareTo(greatest) > 0 ? cell : greatest;
        }
    }

    long nulls() {
        return nulls;
    }

    /** The range of a time column; absent if all is NULL. */
    @Nullable
    TimeRange range(Type type) {
        return least instanceof Value.Int low && greatest instanceof Value.Int high
                ? new TimeRange(TimeRange.micros(type, low.value()), TimeRange.micros(type, high.value()))
                : null;
    }

    /** What is untrue in some statistics. It names no value, since the rows may be confidential. */
    Optional<String> contradiction(ColumnStats claimed) {
        if (breaks(claimed.lower(), least, claimed.exact(), -1)) {
            return Optional.of("lower bound is wrong");
        } else if (breaks(claimed.upper(), greatest, claimed.exact(), 1)) {
            return Optional.of("upper bound is wrong");
        }
        boolean counted = claimed.exact()
                ? claimed.values() == values && claimed.nulls() == nulls && claimed.nans() == nans
                : claimed.values() >= values && claimed.nulls() >= nulls && claimed.nans() >= nans;
        return counted
                ? Optional.empty()
                : Optional.of("counts of values, NULLs and NaNs are "
                        + List.of(claimed.values(), claimed.nulls(), claimed.nans()) + ", but the rows have "
                        + List.of(values, nulls, nans));
    }

    private static boolean breaks(@Nullable Value bound, @Nullable Value extreme, boolean exact, int outwards) {
        if (bound == null || extreme == null) {
            return bound != null && exact;
        } else if (bound.getClass() != extreme.getClass()) {
            return true;
        }
        int side = Integer.signum(extreme.compareTo(bound));
        return exact ? side != 0 : side == outwards;
    }
}
