package dev.varve.internal.config;

import dev.varve.VarveException;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Parses and formats column names. A dot is an ordinary character of a name; it does not select a struct member. */
public final class ColumnNames {
    private static final Pattern PLAIN = Pattern.compile("(?!(?i:none)$)[\\p{L}_][\\p{L}\\p{N}_]*");
    private static final int MAX_LISTED = 30;

    private ColumnNames() {}

    /** The name, in backticks if it could otherwise be misread. */
    public static String quote(String name) {
        return PLAIN.matcher(name).matches() ? name : "`" + name.replace("`", "``") + "`";
    }

    static String path(List<String> names) {
        return names.stream().map(ColumnNames::quote).collect(Collectors.joining("."));
    }

    static String list(List<Field> fields) {
        return fields.stream().map(field -> quote(field.name())).collect(Collectors.joining(", "));
    }

    /** Finds the column that a user's text names. The text may have quotes and surrounding spaces. */
    static Optional<Field> parse(List<Field> columns, String text) {
        return Schema.named(columns, ListParser.unquote(text)).or(() -> Schema.named(columns, text));
    }

    /** Like {@link #parse}, but fails if there is no such column. The error message begins with {@code subject}. */
    static Field parseRequired(List<Field> columns, String text, String subject) {
        return parse(columns, text).orElseThrow(() -> missing(columns, ListParser.unquote(text), subject));
    }

    /**
     * Finds a column by name, ignoring letter case. If there is none, it fails with a message that begins with
     * {@code subject}.
     */
    public static Field find(List<Field> columns, String name, String subject) {
        return Schema.named(columns, name).orElseThrow(() -> missing(columns, name, subject));
    }

    /** The remedy sentence of an error about an unknown column. It lists the valid names. */
    static String choices(List<Field> siblings) {
        int more = siblings.size() - MAX_LISTED;
        return "Use one of: "
                + (more > 0 ? list(siblings.subList(0, MAX_LISTED)) + " and " + more + " more." : list(siblings) + ".");
    }

    private static VarveException missing(List<Field> columns, String name, String subject) {
        return VarveException.of(
                "VARVE_COLUMN_NOT_FOUND",
                subject + " names " + quote(name) + ", which is not a top-level column of the table.",
                choices(columns));
    }
}
