package dev.varve.internal.config;

import static dev.varve.internal.config.TableProperties.BLOOM_FILTER_COLUMNS;
import static dev.varve.internal.config.TableProperties.EVENT_END_TIME_COLUMN;
import static dev.varve.internal.config.TableProperties.EVENT_TIME_COLUMN;
import static dev.varve.internal.config.TableProperties.INSERT_TIME_COLUMN;
import static dev.varve.internal.config.TableProperties.PARTITION_VALUES;
import static dev.varve.internal.config.TableProperties.SORT_ORDER;
import static dev.varve.internal.config.TableProperties.subject;

import dev.varve.VarveException;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.TypeNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The field ids of the columns that a table's properties name: its time, sort, bloom filter and search columns.
 */
public record ColumnRoles(
        TimeColumns timeColumns, List<Integer> sortOrder, List<Integer> bloomFilters, List<Integer> searched) {
    public static ColumnRoles resolve(
            List<Field> columns, Map<String, String> properties, @Nullable Integer defaultEventTime) {
        Integer declared = timeColumn(columns, properties, EVENT_TIME_COLUMN);
        Integer event = declared == null ? defaultEventTime : declared;
        Integer end = timeColumn(columns, properties, EVENT_END_TIME_COLUMN);
        if (end != null) {
            checkSpan(new Schema(0, columns), event, end);
        }
        String order = properties.get(SORT_ORDER);
        return new ColumnRoles(
                new TimeColumns(event, end, timeColumn(columns, properties, INSERT_TIME_COLUMN)),
                order == null ? Stream.ofNullable(event).toList() : ids(ColumnLists.sortOrder(columns, order)),
                bloomFilters(columns, properties),
                SearchColumns.fieldIds(columns, properties));
    }

    static List<Integer> bloomFilters(List<Field> columns, Map<String, String> properties) {
        return ids(ColumnLists.withMembers(
                columns,
                subject(BLOOM_FILTER_COLUMNS),
                properties.getOrDefault(BLOOM_FILTER_COLUMNS, ""),
                ColumnLists.AllowedTypes.ORDERED));
    }

    /**
     * Rewrites the properties that name a column or a struct member after it is renamed. {@code renamed} holds the
     * table's columns after the rename.
     */
    public Map<String, String> afterRename(Map<String, String> properties, Field column, List<Field> renamed) {
        Schema schema = new Schema(0, renamed);
        Map<String, String> rewritten = new HashMap<>(properties);
        Map.of(
                        EVENT_TIME_COLUMN,
                        Stream.ofNullable(timeColumns.event()).toList(),
                        EVENT_END_TIME_COLUMN,
                        Stream.ofNullable(timeColumns.eventEnd()).toList(),
                        INSERT_TIME_COLUMN,
                        Stream.ofNullable(timeColumns.insert()).toList(),
                        SORT_ORDER,
                        sortOrder,
                        BLOOM_FILTER_COLUMNS,
                        bloomFilters,
                        TableProperties.SEARCH_COLUMNS,
                        searched)
                .forEach((property, ids) -> {
                    if (column.tree().map(Field::id).anyMatch(ids::contains)) {
                        rewritten.replace(
                                property,
                                ids.stream()
                                        .map(id -> new ColumnPath(renamed, schema.path(id)).toString())
                                        .collect(Collectors.joining(", ")));
                    }
                });
        String values = schema.path(column.id()).size() > 1 ? null : rewritten.remove(PARTITION_VALUES + column.name());
        if (values != null) {
            rewritten.put(PARTITION_VALUES + schema.field(column.id()).name(), values);
        }
        return rewritten;
    }

    private static List<Integer> ids(List<Field> fields) {
        return fields.stream().map(Field::id).toList();
    }

    private static @Nullable Integer timeColumn(List<Field> columns, Map<String, String> properties, String property) {
        String text = properties.get(property);
        if (text == null) {
            return null;
        }
        Field column = ColumnNames.parseRequired(columns, text, subject(property));
        if (!column.type().isTime()) {
            throw VarveException.of(
                    TableProperties.INVALID,
                    subject(property) + " names " + describe(column) + ", which is not a time.",
                    "Use a DATE, TIMESTAMP or TIMESTAMP_NTZ column.");
        }
        return column.id();
    }

    private static void checkSpan(Schema schema, @Nullable Integer beginId, int endId) {
        Field end = schema.field(endId);
        String names = subject(EVENT_END_TIME_COLUMN) + " names " + describe(end);
        if (beginId == null || beginId == endId) {
            throw VarveException.of(
                    TableProperties.INVALID,
                    names + ", but no other column says when an event begins.",
                    "Set '" + EVENT_TIME_COLUMN + "' to the column that does.");
        }
        Field begin = schema.field(beginId);
        if (begin.type().kind() != end.type().kind()) {
            throw VarveException.of(
                    TableProperties.INVALID,
                    names + ", but events begin at " + describe(begin) + ".",
                    "Give both columns the same type.");
        }
    }

    private static String describe(Field column) {
        return ColumnNames.quote(column.name()) + " (" + TypeNames.of(column.type()) + ")";
    }
}
