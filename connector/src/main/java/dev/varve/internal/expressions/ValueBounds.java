package dev.varve.internal.expressions;

import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.Optional;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * What is known about the values of one field in a set of rows. NaN counts as the greatest value. A bound need not be a
 * value that occurs.
 *
 * @param lower no value is less than this; absent if unknown
 * @param upper no value is greater than this; absent if unknown
 * @param hasNull whether a cell may be NULL
 * @param hasValue whether a cell may be something other than NULL
 */
public record ValueBounds(@Nullable Value lower, @Nullable Value upper, boolean hasNull, boolean hasValue)
        implements Serializable {
    public static final Value NAN = new Value.Real(Double.NaN);

    public static ValueBounds unknown() {
        return new ValueBounds(null, null, true, true);
    }

    /** The bounds of cells that all equal {@code value}, which may be NULL. */
    public static ValueBounds exactly(Value value) {
        return value.isNull() ? new ValueBounds(null, null, true, false) : new ValueBounds(value, value, false, true);
    }

    public static ValueBounds of(ColumnStats stats) {
        boolean hasNan = stats.nans() > 0;
        boolean onlyNan = hasNan && stats.exact() && stats.nans() == stats.values();
        return new ValueBounds(
                onlyNan ? NAN : stats.lower(), hasNan ? NAN : stats.upper(), stats.nulls() > 0, stats.values() > 0);
    }

    public static ValueBounds of(ManifestBounds.PartitionSummary summary) {
        if (summary.containsNan()) {
            return new ValueBounds(summary.lower() == null ? NAN : summary.lower(), NAN, summary.containsNull(), true);
        }
        return new ValueBounds(summary.lower(), summary.upper(), summary.containsNull(), summary.lower() != null);
    }

    /** The bounds of integers from {@code lower} to {@code upper} inclusive, with no NULL. */
    public static ValueBounds between(long lower, long upper) {
        return new ValueBounds(Value.of(lower), Value.of(upper), false, true);
    }

    /** Combines two bounds of the same rows into the tightest bounds that they imply. */
    public ValueBounds intersect(ValueBounds other) {
        Value low = lower == null || (other.lower != null && other.lower.compareTo(lower) > 0) ? other.lower : lower;
        Value high = upper == null || (other.upper != null && other.upper.compareTo(upper) < 0) ? other.upper : upper;
        boolean crossed = low != null && high != null && low.compareTo(high) > 0;
        return new ValueBounds(low, high, hasNull && other.hasNull, hasValue && other.hasValue && !crossed);
    }

    /** The tightest bounds of the rows of both. */
    public ValueBounds union(ValueBounds other) {
        if (!hasValue || !other.hasValue) {
            ValueBounds valued = hasValue ? this : other;
            return new ValueBounds(valued.lower, valued.upper, hasNull || other.hasNull, valued.hasValue);
        }
        return new ValueBounds(
                lower == null || other.lower == null ? null : ObjectUtils.min(lower, other.lower),
                upper == null || other.upper == null ? null : ObjectUtils.max(upper, other.upper),
                hasNull || other.hasNull,
                true);
    }

    /** A filter on a field that every value within these bounds passes. */
    public Filter filter(int fieldId) {
        Filter values = Filter.and(
                lower == null
                        ? new Filter.IsNull(fieldId, true)
                        : new Filter.Compare(fieldId, Filter.Compare.Op.GE, lower),
                upper == null ? Filter.all() : new Filter.Compare(fieldId, Filter.Compare.Op.LE, upper));
        return Filter.or(
                hasNull ? new Filter.IsNull(fieldId, false) : Filter.none(), hasValue ? values : Filter.none());
    }

    /** These bounds without the lower and upper value. */
    public ValueBounds withoutRange() {
        return new ValueBounds(null, null, hasNull, hasValue);
    }

    /** The value, or NULL, that every cell equals, if the bounds prove that there is one. */
    public Optional<Value> constant() {
        if (!hasValue) {
            return Optional.of(Value.ofNull());
        }
        return hasNull ? Optional.empty() : onlyValue();
    }

    /** The value of every cell that is not NULL, if the lower and upper bound are equal. */
    Optional<Value> onlyValue() {
        return lower != null && upper != null && lower.compareTo(upper) == 0 ? Optional.of(lower) : Optional.empty();
    }
}
