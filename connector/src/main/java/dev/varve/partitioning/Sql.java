package dev.varve.partitioning;

import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;

/** Writes names and literals in Spark SQL. */
final class Sql {
    private Sql() {}

    static String name(String column) {
        return "`" + column.replace("`", "``") + "`";
    }

    /**
     * A text literal. The meaning of a quote, a backslash or a dollar sign depends on session settings, so a text with
     * one of them, or with a control character, is written as hexadecimal bytes.
     */
    static String text(String value) {
        if (value.chars().noneMatch(c -> c == '\'' || c == '\\' || c == '$' || Character.isISOControl(c))) {
            return "'" + value + "'";
        }
        return "CAST(X'" + HexFormat.of().formatHex(value.getBytes(StandardCharsets.UTF_8)) + "' AS STRING)";
    }

    /** The least value of the type that is not before {@code hour}. */
    static String bound(TimeType type, LocalDateTime hour) {
        String time = DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(hour);
        return switch (type) {
            case DATE -> "DATE '" + hour.plusHours(23).toLocalDate() + "'";
            case TIMESTAMP -> "TIMESTAMP '" + time + "Z'";
            case TIMESTAMP_NTZ -> "TIMESTAMP_NTZ '" + time + "'";
        };
    }
}
