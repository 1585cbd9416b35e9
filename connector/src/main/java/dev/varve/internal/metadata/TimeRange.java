package dev.varve.internal.metadata;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Microseconds since 1970, both ends inclusive. A date counts as its midnight. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"min", "max"})
public record TimeRange(long min, long max) implements Serializable {
    public static final long MICROS_PER_DAY = 86_400_000_000L;

    /** The range of a time column with these statistics; absent if it has no value. */
    public static @Nullable TimeRange of(Type type, @Nullable ColumnStats column) {
        return column != null && column.lower() instanceof Value.Int lower && column.upper() instanceof Value.Int upper
                ? new TimeRange(micros(type, lower.value()), micros(type, upper.value()))
                : null;
    }

    /** The smallest range that covers both. A null range contains no time. */
    public static @Nullable TimeRange union(@Nullable TimeRange a, @Nullable TimeRange b) {
        if (a == null || b == null) {
            return a == null ? b : a;
        }
        return new TimeRange(Math.min(a.min, b.min), Math.max(a.max, b.max));
    }

    /** Whether {@code inner} lies within {@code outer}. A null range contains no time. */
    public static boolean covers(@Nullable TimeRange outer, @Nullable TimeRange inner) {
        return inner == null || (outer != null && outer.min <= inner.min && inner.max <= outer.max);
    }

    /**
     * Converts the stored value of a time column to microseconds. A date that would overflow becomes the least or the
     * greatest long.
     */
    public static long micros(Type type, long stored) {
        if (type.kind() != Type.Kind.DATE) {
            return stored;
        }
        if (Math.abs(stored) > Long.MAX_VALUE / MICROS_PER_DAY) {
            return stored < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
        return stored * MICROS_PER_DAY;
    }
}
