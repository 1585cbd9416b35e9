package dev.varve.internal.config;

import dev.varve.VarveException;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.types.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The names of the table properties that mean something to Varve, and the form in which they are stored. */
public final class TableProperties {
    public static final String EVENT_TIME_COLUMN = "event-time-column";
    public static final String EVENT_END_TIME_COLUMN = "event-end-time-column";
    public static final String INSERT_TIME_COLUMN = "insert-time-column";
    public static final String SORT_ORDER = "sort-order";
    /** Records that the sort order was declared together with buckets, as {@code sortBy} does. */
    public static final String SORTED_BUCKETS = "sorted-buckets";

    public static final String ALLOW_WINDOW = "allow-window";
    public static final String PARTITION_START = "partition-start";
    /** The prefix of the properties {@code partition-values.<column>}. */
    public static final String PARTITION_VALUES = "partition-values.";

    /** The prefix of the properties {@code check-constraint.<name>}, which stand for constraints and are not stored. */
    public static final String CHECK_CONSTRAINT = "check-constraint.";

    public static final String BLOOM_FILTER_COLUMNS = "bloom-filter-columns";
    public static final String SEARCH_COLUMNS = "search-columns";
    public static final String SHRED_VARIANTS = "shred-variants";
    public static final String TARGET_FRAGMENT_SIZE = "target-fragment-size";
    public static final String COMPRESSION = "compression";
    public static final String HISTORY_RETENTION = "history-retention";
    public static final String DATA_RETENTION = "data-retention";
    public static final String ISOLATION_LEVEL = "isolation-level";
    public static final String SINGLE_WRITER = "single-writer";
    public static final String ROW_GROUP_SIZE = "row-group-size";
    public static final String PAGE_SIZE = "page-size";
    public static final String PAGE_ROW_LIMIT = "page-row-limit";

    public static final String EXPORT_REFRESH = "export-refresh";

    public static final String UNIQUE_KEY = "unique-key";
    public static final String ON_DUPLICATE = "on-duplicate";
    public static final String SEQUENCE_COLUMN = "sequence-column";
    public static final String AUTO_MAINTAIN = "auto-maintain";

    public static final String INVALID = "VARVE_INVALID_PROPERTY";

    private static final List<String> NAMES = List.of(
            EVENT_TIME_COLUMN,
            EVENT_END_TIME_COLUMN,
            INSERT_TIME_COLUMN,
            SORT_ORDER,
            ALLOW_WINDOW,
            PARTITION_START,
            BLOOM_FILTER_COLUMNS,
            SEARCH_COLUMNS,
            TARGET_FRAGMENT_SIZE,
            COMPRESSION,
            HISTORY_RETENTION,
            DATA_RETENTION,
            ISOLATION_LEVEL,
            SINGLE_WRITER,
            ROW_GROUP_SIZE,
            PAGE_SIZE,
            PAGE_ROW_LIMIT,
            SHRED_VARIANTS,
            EXPORT_REFRESH,
            UNIQUE_KEY,
            ON_DUPLICATE,
            SEQUENCE_COLUMN,
            AUTO_MAINTAIN);

    private TableProperties() {}

    /** Whether a name, in any letter case, is one of Varve's. */
    public static boolean isKnown(String name) {
        String lower = name.strip().toLowerCase(Locale.ROOT);
        return NAMES.contains(lower) || lower.startsWith(PARTITION_VALUES) || lower.startsWith(CHECK_CONSTRAINT);
    }

    /** The name of the constraint that a property stands for; empty for any other property. */
    public static Optional<String> constraintName(String property) {
        return Optional.of(property.strip())
                .filter(name -> name.toLowerCase(Locale.ROOT).startsWith(CHECK_CONSTRAINT))
                .map(name -> name.substring(CHECK_CONSTRAINT.length()));
    }

    /** The value of a property that names these columns. */
    public static String columnList(List<String> names) {
        return names.isEmpty() ? "none" : names.stream().map(ColumnNames::quote).collect(Collectors.joining(", "));
    }

    /** The event time and the sort order as properties, whether they were declared or follow from the partitioning. */
    public static Map<String, String> implied(TableStructure structure) {
        Map<String, String> implied = new HashMap<>();
        Integer event = structure.timeColumns().event();
        if (event != null) {
            implied.put(
                    EVENT_TIME_COLUMN,
                    ColumnNames.quote(structure.schema().field(event).name()));
        }
        List<Integer> order = structure.sortOrder().fields();
        if (!order.isEmpty()) {
            implied.put(
                    SORT_ORDER,
                    ColumnNames.list(
                            order.stream().map(structure.schema()::field).toList()));
        }
        return implied;
    }

    /** The words with which an error message names the property. */
    public static String subject(String name) {
        return "The table property '" + name + "'";
    }

    /** The property that an unknown name was probably meant to be. */
    static Optional<String> suggestionFor(String name) {
        int dot = name.indexOf('.');
        return SpellingSuggestions.of(name, NAMES)
                .or(() -> SpellingSuggestions.of(dot < 0 ? name : name.substring(0, dot), List.of(PARTITION_VALUES))
                        .map(prefix -> prefix + (dot < 0 ? "<column>" : name.substring(dot + 1))))
                .or(() -> SpellingSuggestions.of(name.substring(0, dot + 1), List.of(CHECK_CONSTRAINT))
                        .map(prefix -> prefix + name.substring(dot + 1)));
    }

    /**
     * Validates properties and converts them to their stored spelling. Properties that are not Varve's are kept
     * unchanged.
     */
    public static Map<String, String> canonical(Map<String, String> properties, List<Field> columns) {
        Map<String, String> stored = new HashMap<>();
        properties.forEach((name, text) -> {
            String key = canonicalName(name, columns);
            if (constraintName(key).isPresent()) {
                throw VarveException.of(
                        INVALID,
                        subject(name) + " cannot be set here.",
                        "Set it with ALTER TABLE ... SET TBLPROPERTIES.");
            }
            OtherFormatProperties.check(key, text);
            String value = canonicalValue(key, text);
            String other = stored.put(key, value);
            if (other != null && !other.equals(value)) {
                throw VarveException.of(
                        INVALID,
                        subject(key) + " is given twice, as '" + other + "' and as '" + value + "'.",
                        "Give it once.");
            }
        });
        return stored;
    }

    public static String canonicalName(String name, List<Field> columns) {
        if (!isKnown(name)) {
            Optional<String> suggestion = suggestionFor(name);
            if (suggestion.isPresent()) {
                throw VarveException.of(
                        "VARVE_UNKNOWN_PROPERTY",
                        "There is no table property '" + name + "', so it would have no effect.",
                        "Write '" + suggestion.get() + "'.");
            }
            return name;
        }
        String lower = name.strip().toLowerCase(Locale.ROOT);
        if (!lower.startsWith(PARTITION_VALUES)) {
            return lower;
        }
        String column = name.stripLeading().substring(PARTITION_VALUES.length());
        return PARTITION_VALUES
                + ColumnNames.parseRequired(columns, column, subject(name)).name();
    }

    private static String canonicalValue(String key, String text) {
        return switch (key) {
            case SINGLE_WRITER, AUTO_MAINTAIN, SHRED_VARIANTS -> String.valueOf(ValueParser.flag(subject(key), text));
            case ISOLATION_LEVEL -> ValueParser.choice(subject(key), text, List.of("serializable", "snapshot"));
            case EXPORT_REFRESH -> ValueParser.choice(subject(key), text, List.of("manual", "on-commit"));
            case ON_DUPLICATE -> KeyProperties.onDuplicate(text).name().toLowerCase(Locale.ROOT);
            case UNIQUE_KEY -> {
                if (text.isBlank()) {
                    throw VarveException.of(
                            INVALID, subject(key) + " names no column.", "List the key's columns, or leave it unset.");
                }
                yield text;
            }
            default -> text;
        };
    }
}
