package dev.varve.internal.config;

import dev.varve.VarveException;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.TypeNames;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the properties that list columns. {@code none} and blank text are the empty list. */
final class ColumnLists {
    private static final Pattern SORT_ITEM = Pattern.compile(
            "(?<name>.+?)(?:\\s+(?:ASC(?:ENDING)?|(?<desc>DESC(?:ENDING)?)))?(?:\\s+NULLS\\s+(?:FIRST|(?<last>LAST)))?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private ColumnLists() {}

    static List<Field> sortOrder(List<Field> columns, String text) {
        String subject = TableProperties.subject(TableProperties.SORT_ORDER);
        return read(
                subject,
                text,
                item -> ColumnNames.parse(columns, item)
                        .orElseGet(() -> ColumnNames.parseRequired(columns, withoutDirection(subject, item), subject)));
    }

    /** Reads a plain list of columns. Error messages begin with {@code subject}. */
    static List<Field> named(List<Field> columns, String subject, String text) {
        return read(subject, text, item -> ColumnNames.parseRequired(columns, item, subject));
    }

    private static List<Field> read(String subject, String text, Function<String, Field> lookup) {
        List<Field> fields = new ArrayList<>();
        for (String item : ValueParser.isNone(text) ? List.<String>of() : ListParser.split(subject, text)) {
            Field field = lookup.apply(item);
            String names = subject + " names " + ColumnNames.quote(field.name());
            if (fields.contains(field)) {
                throw VarveException.of(TableProperties.INVALID, names + " twice.", "Name each column once.");
            }
            if (!field.type().isOrdered()) {
                throw VarveException.of(
                        TableProperties.INVALID,
                        names + ", which is of type " + TypeNames.of(field.type()) + ".",
                        TypeNames.USE_AN_ORDERED_TYPE);
            }
            fields.add(field);
        }
        return fields;
    }

    private static String withoutDirection(String subject, String item) {
        Matcher parts = SORT_ITEM.matcher(item);
        if (!parts.matches()) {
            return item;
        }
        if (parts.group("desc") != null || parts.group("last") != null) {
            throw VarveException.of(
                    TableProperties.INVALID,
                    subject + " asks for '" + item + "', but rows are only stored ascending with nulls first.",
                    "Name the column alone. Queries can still order by it in either direction.");
        }
        return parts.group("name");
    }
}
