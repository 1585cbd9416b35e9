package dev.varve.internal.spark.exports;

import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Converts columns and values to Iceberg's. Field ids are kept, and every field is optional, as in Varve's files. */
final class ExportedSchema {
    private static final long NANOS_PER_MICRO = 1000;

    private ExportedSchema() {}

    static org.apache.iceberg.Schema of(List<Field> columns) {
        return new org.apache.iceberg.Schema(fields(columns));
    }

    /** The oldest version of Iceberg's format that an export of this schema can have. */
    static int formatVersion(Schema schema) {
        return schema.fields().stream()
                        .flatMap(Field::tree)
                        .anyMatch(field -> field.type().kind() == Type.Kind.VARIANT)
                ? 3
                : 2;
    }

    /** Whether every file that Iceberg reads correctly under one schema is also read correctly under a later one. */
    static boolean keepsFilesReadable(org.apache.iceberg.Schema before, org.apache.iceberg.Schema after) {
        return after.idToName().keySet().stream()
                .filter(id -> before.findField(id) != null)
                .allMatch(id -> compatibilityKey(before.findType(id)) == compatibilityKey(after.findType(id)));
    }

    /** A value that is not NULL, in Iceberg's internal form. Text must be {@link #isValid}. */
    static Object value(Value value, Type type) {
        if (value instanceof Value.Int number) {
            return switch (type.kind()) {
                case BYTE, SHORT, INT, DATE, YEAR_MONTH_INTERVAL -> Integer.valueOf((int) number.value());
                case TIME -> Long.valueOf(number.value() / NANOS_PER_MICRO);
                default -> Long.valueOf(number.value());
            };
        } else if (value instanceof Value.Real real) {
            return type.kind() == Type.Kind.FLOAT ? (Object) (float) real.value() : (Object) real.value();
        } else if (value instanceof Value.Dec decimal) {
            return decimal.value().setScale(type.scale());
        } else if (value instanceof Value.Bytes bytes) {
            return type.isText() ? bytes.toString() : ByteBuffer.wrap(bytes.value());
        }
        return ((Value.Bool) value).value();
    }

    /** Spark's text may be any bytes; Iceberg's metadata holds only UTF-8. */
    static boolean isValid(Value value, Type type) {
        return !type.isText() || value.isNull() || Value.of(value.toString()).equals(value);
    }

    static org.apache.iceberg.types.Type type(Field field) {
        Type type = field.type();
        List<Field> children = type.children();
        return switch (type.kind()) {
            case BOOLEAN, VOID -> Types.BooleanType.get();
            case BYTE, SHORT, INT, YEAR_MONTH_INTERVAL -> Types.IntegerType.get();
            case LONG, DAY_TIME_INTERVAL -> Types.LongType.get();
            case FLOAT -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case DECIMAL -> Types.DecimalType.of(type.precision(), type.scale());
            case STRING, CHAR, VARCHAR -> Types.StringType.get();
            case BINARY -> Types.BinaryType.get();
            case DATE -> Types.DateType.get();
            case TIME -> Types.TimeType.get();
            case TIMESTAMP -> Types.TimestampType.withZone();
            case TIMESTAMP_NTZ -> Types.TimestampType.withoutZone();
            case STRUCT -> Types.StructType.of(fields(children));
            case LIST -> Types.ListType.ofOptional(children.get(0).id(), type(children.get(0)));
            case MAP ->
                Types.MapType.ofOptional(
                        children.get(0).id(), children.get(1).id(), type(children.get(0)), type(children.get(1)));
            case VARIANT -> Types.VariantType.get();
        };
    }

    private static List<NestedField> fields(List<Field> fields) {
        return fields.stream()
                .map(field -> NestedField.optional(field.id(), field.name(), type(field), doc(field)))
                .toList();
    }

    private static @Nullable String doc(Field field) {
        return field.comment() != null
                ? field.comment()
                : switch (field.type().kind()) {
                    case YEAR_MONTH_INTERVAL -> "An interval in months";
                    case DAY_TIME_INTERVAL -> "An interval in microseconds";
                    default -> null;
                };
    }

    /**
     * A number that changes when a type changes in a way that can make Iceberg misread older files.
     *
     * <p>For a decimal it is the scale. For a struct it is the id of the oldest member: a file that has any current
     * member has that one, so no file loses its last member while the oldest remains. For a list or map it is the
     * greatest id of its element, key or value, because a {@code VOID} one gets a new id when it gets a type.
     */
    private static int compatibilityKey(org.apache.iceberg.types.Type type) {
        if (type instanceof Types.DecimalType decimal) {
            return decimal.scale();
        }
        if (type.isListType()) {
            return type.asListType().elementId();
        } else if (type.isMapType()) {
            return Math.max(type.asMapType().keyId(), type.asMapType().valueId());
        }
        return type.isStructType()
                ? type.asStructType().fields().stream()
                        .mapToInt(NestedField::fieldId)
                        .min()
                        .orElseThrow()
                : 0;
    }
}
