package dev.varve.internal.maintenance.verify;

import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The actual statistics of one field, collected from its cells. */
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

    /** The range of a time column; absent if every cell is NULL. */
    @Nullable
    TimeRange range(Type type) {
        return least instanceof Value.Int low && greatest instanceof Value.Int high
                ? new TimeRange(TimeRange.micros(type, low.value()), TimeRange.micros(type, high.value()))
                : null;
    }

    /**
     * Describes how the claimed statistics differ from the cells, if they do. The text includes no cell's value,
     * because the rows may be confidential.
     */
    Optional<String> contradiction(ColumnStats claimed) {
        if (isWrongBound(claimed.lower(), least, claimed.exact(), -1)) {
            return Optional.of("lower bound is wrong");
        } else if (isWrongBound(claimed.upper(), greatest, claimed.exact(), 1)) {
            return Optional.of("upper bound is wrong");
        }
        boolean countsAgree = claimed.exact()
                ? claimed.values() == values && claimed.nulls() == nulls && claimed.nans() == nans
                : claimed.values() >= values && claimed.nulls() >= nulls && claimed.nans() >= nans;
        return countsAgree
                ? Optional.empty()
                : Optional.of("counts of values, NULLs and NaNs are "
                        + List.of(claimed.values(), claimed.nulls(), claimed.nans()) + ", but the rows have "
                        + List.of(values, nulls, nans));
    }

    /**
     * An exact bound must equal the extreme value, and an inexact one must enclose it. {@code direction} is -1 for a
     * lower bound and 1 for an upper bound.
     */
    private static boolean isWrongBound(@Nullable Value bound, @Nullable Value extreme, boolean exact, int direction) {
        if (bound == null || extreme == null) {
            return bound != null && exact;
        } else if (bound.getClass() != extreme.getClass()) {
            return true;
        }
        int side = Integer.signum(extreme.compareTo(bound));
        return exact ? side != 0 : side == direction;
    }
}
