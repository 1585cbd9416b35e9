package dev.varve.partitioning;

import java.io.Serializable;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.concurrent.TimeUnit;

/**
 * The times that a partition or a window covers. They are in UTC for a {@code TIMESTAMP} column, and have no time zone
 * for the other types.
 *
 * @param from the start, inclusive
 * @param to the end, exclusive
 */
public record TimeBounds(LocalDateTime from, LocalDateTime to) implements Serializable {
    /** Whether {@code time} is at or after {@code from}, and before {@code to}. */
    public boolean contains(LocalDateTime time) {
        return !time.isBefore(from) && time.isBefore(to);
    }

    /** The inclusive bound in microseconds since 1970, or the least or greatest long if it is too far off. */
    public long fromMicros() {
        return micros(from);
    }

    /** The exclusive bound in microseconds since 1970, or the least or greatest long if it is too far off. */
    public long toMicros() {
        return micros(to);
    }

    private static long micros(LocalDateTime time) {
        long whole = TimeUnit.SECONDS.toMicros(time.toEpochSecond(ZoneOffset.UTC));
        boolean tooFar = whole == Long.MIN_VALUE || whole == Long.MAX_VALUE;
        return tooFar ? whole : whole + time.get(ChronoField.MICRO_OF_SECOND);
    }
}
