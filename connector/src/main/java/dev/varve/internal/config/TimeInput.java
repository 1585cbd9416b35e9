package dev.varve.internal.config;

import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A time that a user has entered as text.
 *
 * @param zone the offset or zone that came with it, if any
 */
public record TimeInput(LocalDateTime wallClock, @Nullable ZoneId zone) implements Serializable {
    private static final String FORMS = "Write the year first: 2026-03-01, 2026-03-01 10:00, 2026-03-01T10:00:00Z,"
            + " 2026-03-01T10:00:00+05:30 or 2026-03-01 10:00 Europe/Paris.";
    private static final String CLOCK = "(?:(?:T|,? )(?<hour>\\d{1,2})(?::(?<minute>\\d{1,2})"
            + "(?::(?<second>\\d{1,2})(?:[.,](?<fraction>\\d{1,9}))?)?)?(?: ?(?<half>[AP]M))?"
            + "(?: ?(?<zone>[A-Z+-][\\w/:+-]*)(?:\\[[\\w/:+-]+])?)?)?";
    private static final List<Pattern> PATTERNS = List.of(
            withTimeOfDay("(?<year>\\d{4})([-/.])(?<month>\\d{1,2})\\2(?<day>\\d{1,2})"),
            withTimeOfDay("(?<day>\\d{1,2})[ -](?<month>[A-Z]{3,9}),?[ -](?<year>\\d{4})"),
            withTimeOfDay("(?<month>[A-Z]{3,9}) (?<day>\\d{1,2}),? (?<year>\\d{4})"));
    private static final Pattern YEAR_LAST = Pattern.compile("\\d{1,2}[-/.]\\d{1,2}[-/.]\\d{2,4}\\b.*");

    /**
     * Parses a date, optionally followed by a time of day and a zone. The date must start with the year or spell out
     * the month. A year or a month alone means its first day.
     *
     * @param what how a message about the value begins, such as {@code The option 'eventTimeFrom'}
     */
    public static TimeInput parse(String what, String text) {
        String time = ValueParser.phrase(text)
                .replaceFirst("(?i)^(?:DATE|TIMESTAMP(?:_NTZ|_LTZ)?) ?'(.*)'$", "$1")
                .replaceFirst("^\\d{4}$", "$0-1")
                .replaceFirst("^\\d{4}-\\d{1,2}$", "$0-1");
        for (Pattern pattern : PATTERNS) {
            Matcher parts = pattern.matcher(time);
            if (parts.matches()) {
                try {
                    return new TimeInput(LocalDateTime.of(date(parts), clock(parts)), zoneOf(parts.group("zone")));
                } catch (DateTimeException e) {
                    throw ValueParser.refusal(what, text, "is not a time (" + e.getMessage() + ")", FORMS);
                }
            }
        }
        String cause = YEAR_LAST.matcher(time).matches()
                ? "is ambiguous, since countries order day and month differently"
                : "is not a time";
        throw ValueParser.refusal(what, text, cause, FORMS);
    }

    /** The time in the zone that came with it, or else in {@code sessionZone}. */
    public ZonedDateTime at(ZoneId sessionZone) {
        return wallClock.atZone(zone == null ? sessionZone : zone);
    }

    /** The value to compare with a {@code TIMESTAMP}. */
    public long instantMicros(ZoneId sessionZone) {
        return micros(at(sessionZone).toInstant());
    }

    /**
     * The value to compare with a {@code DATE} or {@code TIMESTAMP_NTZ}. A time without a zone is used as written. A
     * time with a zone is converted to the session's zone, as a cast from {@code TIMESTAMP} does.
     */
    public long localMicros(ZoneId sessionZone) {
        LocalDateTime local = zone == null
                ? wallClock
                : at(sessionZone).withZoneSameInstant(sessionZone).toLocalDateTime();
        return micros(local.toInstant(ZoneOffset.UTC));
    }

    private static long micros(Instant instant) {
        return instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1_000;
    }

    private static Pattern withTimeOfDay(String date) {
        return Pattern.compile(date + CLOCK, Pattern.CASE_INSENSITIVE);
    }

    private static LocalDate date(Matcher parts) {
        String name = parts.group("month").toUpperCase(Locale.ROOT);
        Month month = Character.isDigit(name.charAt(0))
                ? Month.of(Integer.parseInt(name))
                : Arrays.stream(Month.values())
                        .filter(candidate -> candidate.name().startsWith(name))
                        .findFirst()
                        .orElseThrow(() -> new DateTimeException("Unknown month " + parts.group("month")));
        return LocalDate.of(number(parts, "year"), month, number(parts, "day"));
    }

    private static LocalTime clock(Matcher parts) {
        int hour = number(parts, "hour");
        String half = parts.group("half");
        if (half != null) {
            if (hour < 1 || hour > 12) {
                throw new DateTimeException("No hour " + hour + " " + half);
            }
            hour = hour % 12 + (half.equalsIgnoreCase("PM") ? 12 : 0);
        }
        String nanos = (Objects.requireNonNullElse(parts.group("fraction"), "") + "000000000").substring(0, 9);
        return LocalTime.of(hour, number(parts, "minute"), number(parts, "second"), Integer.parseInt(nanos));
    }

    /** Ambiguous abbreviations such as {@code IST} are refused, because {@link ZoneId#of} does not accept them. */
    private static @Nullable ZoneId zoneOf(@Nullable String name) {
        if (name == null) {
            return null;
        }
        return ZoneId.of(
                name.contains("/") ? name : name.toUpperCase(Locale.ROOT).replaceFirst("([+-])(\\d:)", "$10$2"));
    }

    private static int number(Matcher parts, String group) {
        return Integer.parseInt(Objects.requireNonNullElse(parts.group(group), "0"));
    }
}
