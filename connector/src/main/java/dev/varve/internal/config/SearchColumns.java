package dev.varve.internal.config;

import static dev.varve.internal.config.TableProperties.SEARCH_COLUMNS;

import dev.varve.VarveException;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.List;
import java.util.Map;

/** Reads the property {@code search-columns}. */
public final class SearchColumns {
    private static final String SUBJECT = TableProperties.subject(SEARCH_COLUMNS);
    private static final ColumnLists.AllowedTypes SEARCHABLE = new ColumnLists.AllowedTypes(
            SearchColumns::isSearchable,
            "Name a STRING, an ARRAY<STRING>, a MAP<STRING, STRING> or a VARIANT, with no collation and no CHAR.");

    private SearchColumns() {}

    /** Refuses a value that does not list searchable columns or struct members. */
    public static void check(List<Field> columns, String text) {
        ColumnLists.withMembers(columns, SUBJECT, text, SEARCHABLE);
    }

    public static List<Integer> fieldIds(TableDefinition definition) {
        return fieldIds(definition.structure().schema().fields(), definition.properties());
    }

    /**
     * The ids of the fields to index. The first release stored any text under this name, and may have dropped a column that
     * it lists. Such a value gives no index, and must not make the table unusable.
     */
    static List<Integer> fieldIds(List<Field> columns, Map<String, String> properties) {
        try {
            return ColumnLists.withMembers(columns, SUBJECT, properties.getOrDefault(SEARCH_COLUMNS, ""), SEARCHABLE)
                    .stream()
                    .map(Field::id)
                    .toList();
        } catch (VarveException storedByFirstRelease) {
            return List.of();
        }
    }

    private static boolean isSearchable(Type type) {
        return switch (type.kind()) {
            case VARIANT -> true;
            case LIST, MAP -> type.children().stream().allMatch(part -> isPlainString(part.type()));
            default -> isPlainString(type);
        };
    }

    /** Spark pads a {@code CHAR} when it reads one, and a collation can make any two strings equal. */
    private static boolean isPlainString(Type type) {
        return type.isText() && type.kind() != Type.Kind.CHAR && type.qualifier() == null;
    }
}
