package dev.varve.internal.metadata;

import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The statistics of one field in one fragment. They are kept for ordered types outside lists and maps.
 *
 * @param lower a lower bound of the values other than NULL and NaN; absent if it is unknown or there is no such value
 * @param upper an upper bound of the same values; absent in the same cases
 * @param values how many cells are not NULL, NaN included
 * @param exact whether both bounds occur in the data and the counts are accurate. If not, the bounds may be too wide
 *     and the counts too high, but a count of zero is still reliable.
 */
public record ColumnStats(
        @Nullable Value lower, @Nullable Value upper, long values, long nulls, long nans, boolean exact)
        implements Serializable {

    private static final int BOUND_BYTES = 48;

    public static ColumnStats allNull(long rows) {
        return new ColumnStats(null, null, 0, rows, 0, true);
    }

    /** Returns inexact statistics that are valid for any mixture of the cells that the two describe. */
    public ColumnStats widen(ColumnStats other) {
        Value low = lower;
        Value high = upper;
        if (values == nans) {
            low = other.lower;
            high = other.upper;
        } else if (other.values != other.nans) {
            low = low == null || other.lower == null ? null : low.compareTo(other.lower) <= 0 ? low : other.lower;
            high = high == null || other.upper == null ? null : high.compareTo(other.upper) >= 0 ? high : other.upper;
        }
        return new ColumnStats(low, high, values + other.values, nulls + other.nulls, nans + other.nans, false);
    }

    public ColumnStats inexact() {
        return new ColumnStats(lower, upper, values, nulls, nans, false);
    }

    /** Truncates long text and binary bounds. If a bound is truncated, the result is inexact. */
    public ColumnStats shortened() {
        Value low = lower instanceof Value.Bytes bytes && bytes.value().length > BOUND_BYTES
                ? new Value.Bytes(Arrays.copyOf(bytes.value(), BOUND_BYTES))
                : lower;
        Value high = upper instanceof Value.Bytes bytes && bytes.value().length > BOUND_BYTES
                ? shortBoundAbove(bytes.value())
                : upper;
        return new ColumnStats(
                low, high, values, nulls, nans, exact && Objects.equals(low, lower) && Objects.equals(high, upper));
    }

    /**
     * Returns a short upper bound: a prefix with its last byte incremented. It need not be valid UTF-8, because bounds
     * are compared as bytes.
     */
    private static @Nullable Value shortBoundAbove(byte[] bytes) {
        for (int last = BOUND_BYTES - 1; last >= 0; last--) {
            if (bytes[last] != (byte) 0xFF) {
                byte[] bound = Arrays.copyOf(bytes, last + 1);
                bound[last]++;
                return new Value.Bytes(bound);
            }
        }
        return null;
    }
}
