package dev.varve.partitioning;

import dev.varve.VarveException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.Year;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A partition of a {@link TimeSpace}. Its text is an ISO prefix whose shape names the granularity: {@code 2026}, {@code
 * 2026-08}, {@code 2026-08-21} or {@code 2026-08-21T13}. A year outside 0000 to 9999 has a sign.
 *
 * @param granularity the partition's length
 * @param ordinal the number of whole years, months, days or hours since 1970 began; negative before
 */
public record TimeKey(Granularity granularity, int ordinal) implements PartitionKey {
    private static final String INVALID = "VARVE_INVALID_PARTITION_KEY";
    private static final String FORMS =
            "Write a year (2026), a month (2026-08), a day (2026-08-21) or an hour" + " (2026-08-21T13).";
    private static final LocalDateTime EPOCH = LocalDateTime.of(1970, 1, 1, 0, 0);
    private static final List<Granularity> BY_FIELD_COUNT =
            List.of(Granularity.YEAR, Granularity.MONTH, Granularity.DAY, Granularity.HOUR);
    private static final Pattern SHAPE =
            Pattern.compile("(\\d{4}|[+-]\\d{4,9})(?:-(\\d{1,2})(?:-(\\d{1,2})(?:[Tt ](\\d{1,2}))?)?)?");

    /** Refuses a year that {@code java.time} cannot hold. */
    public TimeKey {
        long year = 1970L + ordinal;
        if (granularity == Granularity.YEAR && (year < Year.MIN_VALUE || year >= Year.MAX_VALUE)) {
            throw outOfRange(granularity, ordinal);
        }
    }

    /** Reads a key. Fields need no padding, and a lower-case {@code t} or a space may stand for the {@code T}. */
    public static TimeKey parse(String text) {
        Matcher parts = SHAPE.matcher(text.strip());
        if (!parts.matches()) {
            throw VarveException.of(INVALID, "'" + text + "' is not a partition key.", FORMS);
        }
        int[] fields = {0, 1, 1, 0};
        int given = 0;
        while (given < fields.length && parts.group(given + 1) != null) {
            fields[given] = Integer.parseInt(parts.group(given + 1));
            given++;
        }
        try {
            return containing(
                    BY_FIELD_COUNT.get(given - 1), LocalDateTime.of(fields[0], fields[1], fields[2], fields[3], 0));
        } catch (DateTimeException e) {
            throw VarveException.of(
                    INVALID,
                    "The partition key '" + text + "' is not on the calendar: " + e.getMessage() + ".",
                    FORMS,
                    e);
        }
    }

    /** The partition in which {@code time} lies. For an instant, pass its time in UTC. */
    public static TimeKey containing(Granularity granularity, LocalDateTime time) {
        long years = time.getYear() - 1970L;
        return at(
                granularity,
                switch (granularity) {
                    case YEAR -> years;
                    case MONTH -> years * 12 + time.getMonthValue() - 1;
                    case DAY -> time.toLocalDate().toEpochDay();
                    case HOUR -> ChronoUnit.HOURS.between(EPOCH, time.truncatedTo(ChronoUnit.HOURS));
                });
    }

    /** The key that is {@code partitions} partitions after this one, or before it if the number is negative. */
    public TimeKey plus(int partitions) {
        return at(granularity, (long) ordinal + partitions);
    }

    /** The times that the partition covers. */
    public TimeBounds bounds() {
        LocalDateTime from = EPOCH.plus(ordinal, granularity.unit());
        return new TimeBounds(from, from.plus(1, granularity.unit()));
    }

    @Override
    public String toString() {
        String pattern = switch (granularity) {
            case YEAR -> "uuuu";
            case MONTH -> "uuuu-MM";
            case DAY -> "uuuu-MM-dd";
            case HOUR -> "uuuu-MM-dd'T'HH";
        };
        return DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(bounds().from());
    }

    static TimeKey at(Granularity granularity, long ordinal) {
        if (ordinal != (int) ordinal) {
            throw outOfRange(granularity, ordinal);
        }
        return new TimeKey(granularity, (int) ordinal);
    }

    private static VarveException outOfRange(Granularity granularity, long ordinal) {
        return VarveException.of(
                INVALID,
                "No partition lies " + ordinal + " " + granularity.noun() + "s from 1970.",
                "Use a nearer time.");
    }
}
