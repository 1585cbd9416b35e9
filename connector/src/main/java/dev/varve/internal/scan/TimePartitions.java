package dev.varve.internal.scan;

import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Type;
import java.time.LocalDate;

/**
 * Gives the range of stored values in a time partition. It is the inverse of {@link PartitionField#apply(Type, long)}.
 */
record TimePartitions(PartitionField.Kind kind, Type sourceType) {
    private static final long MICROS_PER_HOUR = TimeRange.MICROS_PER_DAY / 24;

    /** The least value in a partition. */
    long first(long ordinal) {
        return switch (kind) {
            case YEARS -> midnight(LocalDate.EPOCH.plusYears(ordinal).toEpochDay());
            case MONTHS -> midnight(LocalDate.EPOCH.plusMonths(ordinal).toEpochDay());
            case DAYS -> midnight(ordinal);
            // An hour's ordinal is an int, so the first and the last hour also hold all times beyond them.
            case HOURS ->
                ordinal <= Integer.MIN_VALUE
                        ? Long.MIN_VALUE
                        : ordinal > Integer.MAX_VALUE ? Long.MAX_VALUE : ordinal * MICROS_PER_HOUR;
            case IDENTITY, BUCKET -> throw new IllegalArgumentException(kind + " is not a time partition");
        };
    }

    /** The greatest value in a partition. */
    long last(long ordinal) {
        long next = first(ordinal + 1);
        return next == Long.MAX_VALUE || next == Long.MIN_VALUE ? next : next - 1;
    }

    private long midnight(long day) {
        return sourceType.kind() == Type.Kind.DATE ? day : TimeRange.micros(Type.of(Type.Kind.DATE), day);
    }

    /** The least stored value of a time type that is not before {@code micros}. */
    static long atOrAfter(Type type, long micros) {
        boolean withinDay = type.kind() == Type.Kind.DATE && micros % TimeRange.MICROS_PER_DAY != 0;
        return atOrBefore(type, micros) + (withinDay ? 1 : 0);
    }

    /** The greatest stored value of a time type that is not after {@code micros}. */
    static long atOrBefore(Type type, long micros) {
        return type.kind() == Type.Kind.DATE ? Math.floorDiv(micros, TimeRange.MICROS_PER_DAY) : micros;
    }
}
