package dev.varve.internal.types;

import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A single value in metadata: a bound, part of a sort key, or a partition value. Related types share one class (all
 * integers are {@link Int}), so a stored value stays valid when its column is widened.
 *
 *
 * <p>Values compare as in SQL: NULL is first, NaN is last, 0.0 equals -0.0, and bytes are unsigned.
 */
public sealed interface Value extends Comparable<Value>, Serializable {
    record Null() implements Value {}

    record Bool(boolean value) implements Value {}

    /** Any integer; a date in days; a timestamp or day-time interval in microseconds; a time in nanoseconds. */
    record Int(long value) implements Value {}

    record Real(double value) implements Value {}

    record Dec(BigDecimal value) implements Value {}

    /** Binary, or text as UTF-8. The array is never changed. */
    @SuppressWarnings("ArrayRecordComponent")
    record Bytes(byte[] value) implements Value {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Bytes bytes && Arrays.equals(value, bytes.value);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(value);
        }

        @Override
        public String toString() {
            return new String(value, StandardCharsets.UTF_8);
        }
    }

    static Value ofNull() {
        return new Null();
    }

    static Value of(long value) {
        return new Int(value);
    }

    static Value of(String text) {
        return new Bytes(text.getBytes(StandardCharsets.UTF_8));
    }

    default boolean isNull() {
        return this instanceof Null;
    }

    @Override
    default int compareTo(Value other) {
        if (this instanceof Int a && other instanceof Int b) {
            return Long.compare(a.value, b.value);
        } else if (this instanceof Bytes a && other instanceof Bytes b) {
            return Arrays.compareUnsigned(a.value, b.value);
        } else if (this instanceof Real a && other instanceof Real b) {
            return compare(a.value, b.value);
        } else if (this instanceof Dec a && other instanceof Dec b) {
            return a.value.compareTo(b.value);
        } else if (this instanceof Bool a && other instanceof Bool b) {
            return Boolean.compare(a.value, b.value);
        } else if (isNull() || other.isNull()) {
            return Boolean.compare(other.isNull(), isNull());
        }
        throw new IllegalArgumentException("Cannot compare " + this + " with " + other);
    }

    /** SQL's order of floating-point numbers. */
    static int compare(double a, double b) {
        return a == b ? 0 : Double.compare(a, b);
    }

    /** Compares two keys over the columns that both have. */
    static int compareKeys(List<Value> a, List<Value> b) {
        for (int i = 0; i < Math.min(a.size(), b.size()); i++) {
            int order = a.get(i).compareTo(b.get(i));
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
