package dev.varve.internal.config;

import static dev.varve.internal.config.TableProperties.ON_DUPLICATE;
import static dev.varve.internal.config.TableProperties.SEQUENCE_COLUMN;
import static dev.varve.internal.config.TableProperties.UNIQUE_KEY;
import static dev.varve.internal.config.TableProperties.subject;

import dev.varve.VarveException;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads and rewrites the three properties that declare a {@link UniqueKey}. */
public final class KeyProperties {
    public static final List<String> NAMES = List.of(UNIQUE_KEY, ON_DUPLICATE, SEQUENCE_COLUMN);

    private KeyProperties() {}

    /** The key that the properties declare, if any. Fails if it is invalid, or does not fit the partitioning. */
    public static Optional<UniqueKey> read(
            List<Field> columns, List<PartitionField> partitioning, Map<String, String> properties) {
        List<Integer> fields = ids(columns, UNIQUE_KEY, properties);
        List<Integer> sequence = ids(columns, SEQUENCE_COLUMN, properties);
        if (fields.isEmpty()) {
            if (properties.containsKey(ON_DUPLICATE) || !sequence.isEmpty()) {
                throw invalid(
                        sequence.isEmpty() ? ON_DUPLICATE : SEQUENCE_COLUMN,
                        "has no effect without a key",
                        "Set '" + UNIQUE_KEY + "' too, or unset this property.");
            }
            return Optional.empty();
        }

        for (PartitionField field : partitioning) {
            if (!fields.contains(field.sourceId())) {
                throw invalid(
                        UNIQUE_KEY,
                        "lacks "
                                + ColumnNames.quote(new Schema(0, columns)
                                        .field(field.sourceId())
                                        .name()) + ", by which the table is partitioned",
                        "Include every partition column in the key, so that a write has to search only the partitions that it writes to.");
            }
        }
        UniqueKey.OnDuplicate action = onDuplicate(properties.getOrDefault(ON_DUPLICATE, "replace"));
        if (sequence.size() > 1 || sequence.stream().anyMatch(fields::contains)) {
            throw invalid(
                    SEQUENCE_COLUMN,
                    "cannot tell two rows with the same key apart",
                    "Name one column that is not part of the key.");
        } else if (!sequence.isEmpty() && action == UniqueKey.OnDuplicate.FAIL) {
            throw invalid(
                    SEQUENCE_COLUMN, "has no effect while '" + ON_DUPLICATE + "' is 'fail'", "Unset one of the two.");
        }
        return Optional.of(new UniqueKey(fields, action, sequence.isEmpty() ? null : sequence.get(0)));
    }

    /** Rewrites the properties so that they use the names that the key's columns have in {@code schema}. */
    public static Map<String, String> withNamesFrom(Schema schema, UniqueKey key, Map<String, String> properties) {
        Map<String, String> rewritten = new HashMap<>(properties);
        rewritten.put(
                UNIQUE_KEY,
                ColumnNames.list(key.fields().stream().map(schema::field).toList()));
        if (key.sequence() != null) {
            rewritten.put(
                    SEQUENCE_COLUMN,
                    ColumnNames.quote(schema.field(key.sequence()).name()));
        }
        return rewritten;
    }

    static UniqueKey.OnDuplicate onDuplicate(String text) {
        return UniqueKey.OnDuplicate.valueOf(
                ValueParser.choice(subject(ON_DUPLICATE), text, List.of("replace", "ignore", "fail"))
                        .toUpperCase(Locale.ROOT));
    }

    private static List<Integer> ids(List<Field> columns, String property, Map<String, String> properties) {
        return ColumnLists.named(columns, subject(property), properties.getOrDefault(property, "")).stream()
                .map(Field::id)
                .toList();
    }

    private static VarveException invalid(String property, String problem, String remedy) {
        return VarveException.of(TableProperties.INVALID, subject(property) + " " + problem + ".", remedy);
    }
}
