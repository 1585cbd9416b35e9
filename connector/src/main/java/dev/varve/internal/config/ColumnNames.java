package dev.varve.internal.config;

import dev.varve.VarveException;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads and writes column names in text. A dot is part of a name, never a step into a struct. */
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

    /** The column that typed text names, with or without quotes and surrounding spaces. */
    static Optional<Field> parse(List<Field> columns, String text) {
        return Schema.named(columns, ListParser.unquote(text)).or(() -> Schema.named(columns, text));
    }

    /** As {@link #parse}, for a column that {@code subject} cannot do without. */
    static Field parseRequired(List<Field> columns, String text, String subject) {
        return parse(columns, text).orElseThrow(() -> missing(columns, ListParser.unquote(text), subject));
    }

    /** The column of this name, in any letter case, that {@code subject} cannot do without. */
    public static Field find(List<Field> columns, String name, String subject) {
        return Schema.named(columns, name).orElseThrow(() -> missing(columns, name, subject));
    }

    /** The remedy for a name that is not among {@code siblings}. */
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
