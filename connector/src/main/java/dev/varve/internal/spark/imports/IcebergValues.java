package dev.varve.internal.spark.imports;

import dev.varve.internal.spark.catalyst.Conversions;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.TypeWidening;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Converts a value of Iceberg's generic data model to the form that Spark's internal rows hold. */
@FunctionalInterface
interface IcebergValues {
    /** Converts a value that is not null. */
    Object convertNonNull(Object value);

    default @Nullable Object convert(@Nullable Object value) {
        return value == null ? null : convertNonNull(value);
    }

    /**
     * Returns a converter from records to rows that matches fields by name. Fails if the target lacks one of the
     * fields.
     *
     * @param source the name of the Iceberg table, for error messages
     * @param prefix the name of the struct followed by a dot, for error messages; empty for the table's columns
     */
    static IcebergValues ofStruct(String source, String prefix, List<NestedField> from, List<Field> to) {
        int[] targets = new int[from.size()];
        List<IcebergValues> members = new ArrayList<>();
        Set<Field> filled = new HashSet<>();
        for (NestedField field : from) {
            String name = prefix + ColumnReferences.quote(field.name());
            Field target = Schema.named(to, field.name()).orElseThrow(() -> ImportErrors.noSuchColumn(source, name));
            if (!filled.add(target)) {
                throw ImportErrors.mismatch(source, "it has two columns for " + name);
            }
            targets[members.size()] = to.indexOf(target);
            members.add(of(source, name, field, target.type()));
        }
        return value -> {
            InternalRow row = new GenericInternalRow(to.size());
            for (int i = 0; i < targets.length; i++) {
                row.update(targets[i], members.get(i).convert(((StructLike) value).get(i, Object.class)));
            }
            return row;
        };
    }

    static IcebergValues of(String source, String name, NestedField field, Type to) {
        Type from = IcebergDefinition.type(field);
        boolean fits = from.isNested()
                ? from.kind() == to.kind()
                : from.equals(to)
                        || from.kind() == Type.Kind.VOID
                        || (from.isText() && to.isText())
                        || TypeWidening.allows(from, to);
        if (!fits) {
            throw ImportErrors.wrongType(source, name, from, to);
        }
        return switch (to.kind()) {
            case LONG -> value -> ((Number) value).longValue();
            case DOUBLE -> value -> ((Number) value).doubleValue();
            case DECIMAL -> value -> Decimal.apply((BigDecimal) value, to.precision(), to.scale());
            case STRING, CHAR, VARCHAR -> value -> UTF8String.fromString(value.toString());
            case BINARY -> value -> value instanceof ByteBuffer bytes ? ByteBuffers.toByteArray(bytes) : value;
            case DATE -> value -> (int) ((LocalDate) value).toEpochDay();
            case TIME -> value -> ((LocalTime) value).toNanoOfDay();
            case TIMESTAMP -> value -> Conversions.micros(((OffsetDateTime) value).toInstant());
            case TIMESTAMP_NTZ -> value -> Conversions.micros((LocalDateTime) value);
            case STRUCT, LIST, MAP ->
                from.isNested()
                        ? ofNested(
                                source, name + ".", field.type().asNestedType().fields(), to)
                        : value -> value;
            default -> value -> value;
        };
    }

    private static IcebergValues ofNested(String source, String prefix, List<NestedField> from, Type to) {
        if (to.kind() == Type.Kind.STRUCT) {
            return ofStruct(source, prefix, from, to.children());
        }
        List<IcebergValues> parts = IntStream.range(0, from.size())
                .mapToObj(i -> of(
                        source,
                        prefix + ColumnReferences.quote(from.get(i).name()),
                        from.get(i),
                        to.children().get(i).type()))
                .toList();
        return to.kind() == Type.Kind.LIST
                ? value -> parts.get(0).array((Collection<?>) value)
                : value -> new ArrayBasedMapData(
                        parts.get(0).array(((Map<?, ?>) value).keySet()),
                        parts.get(1).array(((Map<?, ?>) value).values()));
    }

    private GenericArrayData array(Collection<?> values) {
        return new GenericArrayData(values.stream().map(this::convert).toArray());
    }
}
