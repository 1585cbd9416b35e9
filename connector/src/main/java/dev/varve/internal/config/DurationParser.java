package dev.varve.internal.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a length of time: {@code 7 days}, {@code 1d 12h}, {@code INTERVAL '7' DAY}, {@code P7D}. */
final class DurationParser {
    private static final String FORMS = "Write a number and a unit, such as '7 days', '36 hours' or 'P7D'.";
    private static final Pattern PART = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,2})?) ?([a-z]+)(?:,? (?:and )?)?");
    private static final Pattern ISO = Pattern.compile("p([\\d.ymwd]*)(?:t([\\d.hms]+))?");
    private static final Duration LONGEST = Duration.ofDays(365_000);

    private DurationParser() {}

    static Duration parse(String what, String text) {
        String words = normalize(ValueParser.word(text));
        if (words.equals("0")) {
            return Duration.ZERO;
        }
        BigDecimal millis = BigDecimal.ZERO;
        Matcher part = PART.matcher(words);
        int at = 0;
        do {
            if (!part.region(at, words.length()).lookingAt()) {
                throw ValueParser.refusal(what, text, "is not a duration", FORMS);
            }
            long unit = unit(what, text, part.group(2)).toMillis();
            millis = millis.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
            at = part.end();
        } while (at < words.length());
        if (millis.compareTo(BigDecimal.valueOf(LONGEST.toMillis())) > 0) {
            throw ValueParser.refusal(what, text, "is too long", "Use at most " + LONGEST.toDays() + " days.");
        }
        return Duration.ofMillis(millis.longValue());
    }

    /** Rewrites the SQL and ISO forms as a sequence of numbers and units. */
    private static String normalize(String words) {
        Matcher iso = ISO.matcher(words);
        if (iso.matches()) {
            String clock = iso.group(2) == null ? "" : iso.group(2);
            return iso.group(1).replace("m", "months") + clock.replace("m", "minutes");
        }
        return words.replaceFirst("^interval ", "").replace("'", "");
    }

    private static Duration unit(String what, String text, String unit) {
        return switch (unit) {
            case "w", "wk", "wks", "week", "weeks" -> Duration.ofDays(7);
            case "d", "day", "days" -> Duration.ofDays(1);
            case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(1);
            case "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
            case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
            case "ms", "millisecond", "milliseconds" -> Duration.ofMillis(1);
            case "m" ->
                throw ValueParser.refusal(
                        what, text, "could mean minutes or months", "Write 'minutes', or a number of days.");
            case "mo", "month", "months", "y", "yr", "yrs", "year", "years" ->
                throw ValueParser.refusal(
                        what, text, "has no fixed length", "Write a number of days, such as '365 days'.");
            default -> throw ValueParser.refusal(what, text, "has the unknown unit '" + unit + "'", FORMS);
        };
    }
}
