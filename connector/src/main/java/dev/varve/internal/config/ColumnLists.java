package dev.varve.internal.config;

import dev.varve.VarveException;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.TypeNames;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the properties that list columns. {@code none} and blank text are the empty list. */
final class ColumnLists {
    private static final Pattern SORT_ITEM = Pattern.compile(
            "(?<name>.+?)(?:\\s+(?:ASC(?:ENDING)?|(?<desc>DESC(?:ENDING)?)))?(?:\\s+NULLS\\s+(?:FIRST|(?<last>LAST)))?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    /** The types that a property accepts, and what to tell a user who names a column of another. */
    record AllowedTypes(Predicate<Type> test, String remedy) {
        static final AllowedTypes ORDERED = new AllowedTypes(Type::isOrdered, TypeNames.USE_AN_ORDERED_TYPE);
    }

    private ColumnLists() {}

    static List<Field> sortOrder(List<Field> columns, String text) {
        String subject = TableProperties.subject(TableProperties.SORT_ORDER);
        return read(
                subject,
                text,
                AllowedTypes.ORDERED,
                item -> ColumnNames.parse(columns, item)
                        .orElseGet(() -> ColumnNames.parseRequired(columns, withoutDirection(subject, item), subject)));
    }

    /** Reads a plain list of columns. Error messages begin with {@code subject}. */
    static List<Field> named(List<Field> columns, String subject, String text) {
        return read(subject, text, AllowedTypes.ORDERED, item -> ColumnNames.parseRequired(columns, item, subject));
    }

    /** Reads a list that may also name struct members, as {@code request.id}. A column of that very name comes first. */
    static List<Field> withMembers(List<Field> columns, String subject, String text, AllowedTypes allowed) {
        return read(
                subject,
                text,
                allowed,
                item -> ColumnNames.parse(columns, item).orElseGet(() -> member(columns, subject, item)));
    }

    private static Field member(List<Field> columns, String subject, String item) {
        List<String> names = ListParser.splitPath(item);
        if (names.size() < 2) {
            return ColumnNames.parseRequired(columns, item, subject);
        }
        ColumnPath path = ColumnPath.walk(columns, names);
        if (path.steps().size() < names.size()) {
            throw VarveException.of(
                    "VARVE_COLUMN_NOT_FOUND",
                    subject + " names " + ColumnNames.path(names) + ", which the table does not have.",
                    path.children().isEmpty()
                            ? "Name " + path + " itself, which has no members."
                            : (path.steps().isEmpty() ? "" : "Write " + path + ", a dot and a member. ")
                                    + ColumnNames.choices(path.children()));
        }
        for (ColumnPath parent = path.parent(); !parent.steps().isEmpty(); parent = parent.parent()) {
            if (!parent.isStruct()) {
                throw VarveException.of(
                        TableProperties.INVALID,
                        subject + " names " + path + ", which lies inside an array or a map.",
                        "Name a column, or a member that is reached through structs alone.");
            }
        }
        return path.field();
    }

    private static List<Field> read(String subject, String text, AllowedTypes allowed, Function<String, Field> lookup) {
        List<Field> fields = new ArrayList<>();
        for (String item : ValueParser.isNone(text) ? List.<String>of() : ListParser.split(subject, text)) {
            Field field = lookup.apply(item);
            String names = subject + " names " + ColumnNames.quote(field.name());
            if (fields.contains(field)) {
                throw VarveException.of(TableProperties.INVALID, names + " twice.", "Name each column once.");
            }
            if (!allowed.test().test(field.type())) {
                throw VarveException.of(
                        TableProperties.INVALID,
                        names + ", which is of type " + typeWithParts(field.type()) + ".",
                        allowed.remedy());
            }
            fields.add(field);
        }
        return fields;
    }

    private static String typeWithParts(Type type) {
        return type.kind() == Type.Kind.LIST || type.kind() == Type.Kind.MAP
                ? type.children().stream()
                        .map(part -> TypeNames.of(part.type()))
                        .collect(Collectors.joining(", ", TypeNames.of(type) + "<", ">"))
                : TypeNames.of(type);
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
