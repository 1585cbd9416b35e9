package dev.varve.internal.spark.imports;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.spark.catalyst.Conversions;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import dev.varve.internal.types.Value;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;

/** Derives columns and their values from folders named {@code column=value}. */
final class HiveFolders {
    private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

    /**
     * The types that can be inferred for a column, narrowest first, each with the pattern that its values must match.
     */
    private static final List<Map.Entry<Kind, Pattern>> INFERRED_TYPES = List.of(
            Map.entry(Kind.INT, Pattern.compile("[+-]?\\d+")),
            Map.entry(Kind.LONG, Pattern.compile("[+-]?\\d+")),
            Map.entry(Kind.DOUBLE, Pattern.compile("[+-]?(\\d{1,15}|\\d*\\.\\d+([eE][+-]?\\d+)?)")),
            Map.entry(Kind.DATE, Pattern.compile("\\d{4}-\\d\\d-\\d\\d")),
            Map.entry(Kind.TIMESTAMP, Pattern.compile("\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?)?")));

    private final String root;
    private final ZoneId zone;
    private final boolean infersTypes;
    private final Map<List<Object>, Optional<Value>> parsed = new HashMap<>();

    HiveFolders(SparkSession spark, String root) {
        this.root = root;
        zone = Sessions.zone(spark);
        infersTypes = SessionInternals.infersPartitionTypes(spark);
    }

    /**
     * Returns the columns that the folders below the root name, outermost first. Each gets the narrowest type that
     * holds all its values.
     */
    List<Field> columns(List<String> files) {
        Map<String, Set<String>> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        List<String> names = new ArrayList<>();
        files.forEach(file -> valuesBelowRoot(file).forEach((name, text) -> {
            if (!texts.containsKey(name)) {
                names.add(name);
            }
            texts.computeIfAbsent(name, unused -> new HashSet<>()).add(text);
        }));
        return names.stream()
                .map(name -> Field.optional(0, name, inferType(requireNonNull(texts.get(name)))))
                .toList();
    }

    /**
     * Returns the values that a file's folders give to columns, by field id. A folder below the root overrides a column
     * in the file, as it does in Spark. The root and the folders above it only supply columns that the file lacks.
     */
    Map<Integer, Value> constants(String file, List<Field> stored, List<Field> columns) {
        Map<Integer, Value> constants = new HashMap<>();
        parseFolders(file.equals(root) ? folderOf(file) : root)
                .forEach((name, text) -> Schema.named(columns, name)
                        .filter(column -> Schema.named(stored, name).isEmpty())
                        .ifPresent(column -> constants.put(column.id(), value(file, column, text))));
        valuesBelowRoot(file).forEach((name, text) -> {
            Field column = Schema.named(columns, name)
                    .orElseThrow(() ->
                            ImportErrors.noSuchColumn(file, ColumnReferences.quote(name) + ", which a folder names"));
            constants.put(column.id(), value(file, column, text));
        });
        return constants;
    }

    private Map<String, String> valuesBelowRoot(String file) {
        return parseFolders(folderOf(file.substring(root.length())));
    }

    private static String folderOf(String file) {
        return file.substring(0, file.lastIndexOf('/') + 1);
    }

    private static Map<String, String> parseFolders(String folders) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (String folder : folders.split("/", -1)) {
            int equals = folder.indexOf('=');
            if (equals > 0) {
                pairs.put(
                        Conversions.unescapeFolderName(folder.substring(0, equals)),
                        Conversions.unescapeFolderName(folder.substring(equals + 1)));
            }
        }
        return pairs;
    }

    private Type inferType(Set<String> texts) {
        List<String> present = texts.stream().filter(text -> !text.equals(NULL)).toList();
        return Type.of(INFERRED_TYPES.stream()
                .filter(candidate -> infersTypes
                        && !present.isEmpty()
                        && present.stream()
                                .allMatch(text ->
                                        candidate.getValue().matcher(text).matches()
                                                && parse(Type.of(candidate.getKey()), text)
                                                        .isPresent()))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(Kind.STRING));
    }

    private Value value(String file, Field column, String text) {
        return text.equals(NULL)
                ? Value.ofNull()
                : parse(column.type(), text)
                        .orElseThrow(() -> ImportErrors.mismatch(
                                file,
                                "a folder gives " + ColumnReferences.quote(column.name()) + " the value '" + text
                                        + "', which is not of type "
                                        + SparkTypes.stored(column.type()).sql()));
    }

    private Optional<Value> parse(Type type, String text) {
        if (type.isText()) {
            return Optional.of(Value.of(text));
        }
        return parsed.computeIfAbsent(
                List.of(type, text),
                unused -> type.isOrdered()
                        ? Conversions.tryCast(text, SparkTypes.stored(type), zone)
                                .map(SparkValues::of)
                        : Optional.empty());
    }
}
