package dev.varve.internal.report;

import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Numbers and times as the page shows them, the same in every locale and time zone. */
final class DisplayText {
    private static final List<String> UNITS = List.of("kB", "MB", "GB", "TB", "PB", "EB");
    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    private DisplayText() {}

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    static String count(long value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    static String bytes(long value) {
        int power = (Long.toString(value).length() - 1) / 3;
        return power == 0
                ? value + " B"
                : String.format(Locale.ROOT, "%.1f %s", value / Math.pow(1000, power), UNITS.get(power - 1));
    }

    static String time(double micros) {
        return SECONDS.format(PlotAxis.time(micros));
    }

    static String times(@Nullable Interval span) {
        return span == null ? "NULL" : time(span.from()) + (span.length() == 0 ? "" : " to " + time(span.to()));
    }
}
