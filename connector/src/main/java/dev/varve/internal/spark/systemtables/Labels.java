package dev.varve.internal.spark.systemtables;

import dev.varve.VarveException;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Micros;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Value;
import dev.varve.partitioning.Granularity;
import dev.varve.partitioning.TimeKey;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts field ids, partitions and times to the form in which users see them. */
public final class Labels {
    private Labels() {}

    /** A partition as {@code ts_day=2026-03-01/device_bucket=3}; empty text for an unpartitioned table. */
    public static String partition(TableStructure structure, FragmentPlacement placement) {
        List<PartitionField> fields = structure.spec(placement.specId()).fields();
        return IntStream.range(0, fields.size())
                .mapToObj(i ->
                        part(structure, fields.get(i), placement.partition().get(i)))
                .collect(Collectors.joining("/"));
    }

    /** Column names; one that has been dropped shows as its id. */
    public static List<String> columns(Schema schema, List<Integer> ids) {
        return ids.stream()
                .map(id -> MetadataField.withId(id)
                        .map(MetadataField::field)
                        .or(() -> schema.find(id))
                        .map(Field::name)
                        .orElse("#" + id))
                .toList();
    }

    static @Nullable Instant min(@Nullable TimeRange range) {
        return range == null ? null : Micros.instant(range.min());
    }

    static @Nullable Instant max(@Nullable TimeRange range) {
        return range == null ? null : Micros.instant(range.max());
    }

    /** The name of a partition field, such as {@code region} or {@code ts_day}. */
    static String name(Schema schema, PartitionField field) {
        String column = columns(schema, List.of(field.sourceId())).get(0);
        return field.kind() == PartitionField.Kind.IDENTITY
                ? column
                : column + "_" + unit(field).toLowerCase(Locale.ROOT);
    }

    static Granularity granularity(PartitionField timeField) {
        return Granularity.valueOf(unit(timeField));
    }

    private static String unit(PartitionField field) {
        return field.kind().name().replaceAll("S$", "");
    }

    private static String part(TableStructure structure, PartitionField field, Value value) {
        String name = name(structure.schema(), field);
        if (field.kind() == PartitionField.Kind.IDENTITY) {
            // The text "NULL" is quoted, to distinguish it from a NULL value.
            String text = structure
                    .schema()
                    .find(field.sourceId())
                    .map(column -> SparkValues.text(value, column.type()))
                    .orElseGet(value::toString);
            return name + "=" + (text.equals("NULL") && !value.isNull() ? "'NULL'" : text);
        }
        String text = !(value instanceof Value.Int number)
                ? "NULL"
                : field.kind().isTime() ? timeKey(granularity(field), number.value()) : Long.toString(number.value());
        return name + "=" + text;
    }

    /** Keys name the years 0000 to 9999; a partition beyond them shows as its number. */
    static String timeKey(Granularity granularity, long ordinal) {
        try {
            return new TimeKey(granularity, (int) ordinal).toString();
        } catch (VarveException outOfRange) {
            return "#" + ordinal;
        }
    }
}
