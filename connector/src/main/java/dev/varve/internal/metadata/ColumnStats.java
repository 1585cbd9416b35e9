package dev.varve.internal.metadata;

import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one field's values in one fragment. Kept for ordered types outside lists and maps.
 *
 * @param lower at most every value that is neither NULL nor NaN; absent if unknown or there is none
 * @param upper at least every such value; absent if unknown or there is none
 * @param values how many cells are not NULL, NaN included
 * @param exact whether the bounds are values that occur and the counts are true. Otherwise bounds may be wide and
 *     counts high, but a count of zero still means none.
 */
public record ColumnStats(
        @Nullable Value lower, @Nullable Value upper, long values, long nulls, long nans, boolean exact)
        implements Serializable {

    private static final int BOUND_BYTES = 48;

    public static ColumnStats allNull(long rows) {
        return new ColumnStats(null, null, 0, rows, 0, true);
    }

    /** Statistics that hold for any mixture of the cells of both. */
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

    /** These statistics with any long bound of bytes cut short, which makes them inexact. */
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

    /** A prefix with its last byte raised. It need not be valid UTF-8, since bounds are compared as bytes. */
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
