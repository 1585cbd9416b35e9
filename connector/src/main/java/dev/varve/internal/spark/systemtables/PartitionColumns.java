package dev.varve.internal.spark.systemtables;

import dev.varve.VarveException;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.spark.catalyst.Conversions;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import dev.varve.partitioning.Granularity;
import dev.varve.partitioning.TimeKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * The partition fields as the columns that {@code SHOW PARTITIONS} shows and that {@code PARTITION (...)} names. They
 * have the names that {@code t.partitions} uses. A time field holds its key as text, such as {@code 2026-03-01}.
 */
public final class PartitionColumns {
    private final List<PartitionField> fields;
    private final List<Field> columns = new ArrayList<>();

    public PartitionColumns(TableStructure structure) {
        Schema schema = structure.schema();
        fields = structure.spec().fields();
        for (PartitionField field : fields) {
            String name = Labels.name(schema, field);
            // A plain partition column may be called ts_day itself, and one column may be bucketed twice.
            boolean taken = field.kind() != PartitionField.Kind.IDENTITY
                    && fields.stream()
                            .anyMatch(other -> !other.equals(field)
                                    && Labels.name(schema, other).equalsIgnoreCase(name));
            columns.add(Field.optional(
                    field.id(),
                    taken ? name + "_" + field.id() : name,
                    field.kind().isTime() ? Type.of(Type.Kind.STRING) : field.resultType(schema)));
        }
    }

    public StructType schema() {
        return Conversions.charsToStrings(SparkTypes.declared(columns));
    }

    /** The partition fields that have these names in the {@link #schema}. */
    public List<PartitionField> named(String[] names) {
        return List.of(names).stream()
                .map(name ->
                        fields.get(columns.indexOf(Schema.named(columns, name).orElseThrow())))
                .toList();
    }

    public InternalRow row(List<Value> partition) {
        return SparkValues.row(
                IntStream.range(0, fields.size())
                        .mapToObj(i -> fields.get(i).kind().isTime() && partition.get(i) instanceof Value.Int ordinal
                                ? Value.of(Labels.timeKey(Labels.granularity(fields.get(i)), ordinal.value()))
                                : partition.get(i))
                        .toList(),
                columns.stream().map(Field::type).toList());
    }

    /** Reads a row that has a cell for each of the given fields. */
    public List<Value> values(List<PartitionField> given, InternalRow row) {
        return IntStream.range(0, given.size())
                .mapToObj(i -> {
                    PartitionField field = given.get(i);
                    Field column = columns.get(fields.indexOf(field));
                    if (row.isNullAt(i)) {
                        return Value.ofNull();
                    }
                    return field.kind().isTime()
                            ? Value.of(ordinal(column.name(), Labels.granularity(field), row.getString(i)))
                            : SparkValues.of(row.get(i, SparkTypes.stored(column.type())));
                })
                .toList();
    }

    private static long ordinal(String column, Granularity granularity, String text) {
        if (text.matches("#-?\\d{1,10}")
                && Labels.timeKey(granularity, Long.parseLong(text.substring(1)))
                        .equals(text)) {
            return Long.parseLong(text.substring(1));
        }
        TimeKey key = TimeKey.parse(text);
        if (key.granularity() != granularity) {
            throw VarveException.of(
                    "VARVE_INVALID_PARTITION_KEY",
                    "'" + text + "' is not a value of " + column + ", whose partitions have another length.",
                    "Write it as SHOW PARTITIONS does, such as "
                            + TimeKey.containing(granularity, key.bounds().from()) + ".");
        }
        return key.ordinal();
    }
}
