package dev.varve.internal.data.parquet;

import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.math.BigInteger;
import java.util.List;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/**
 * Maps Varve's types to Parquet's. Every field except a map's key is optional, even if the table declares it NOT NULL.
 * The same Parquet schema then works after the column becomes nullable, and a file can hold NULLs at the position of a
 * deleted row.
 */
final class ParquetSchemas {
    static final int MAX_INT_DIGITS = 9;
    static final int MAX_LONG_DIGITS = 18;

    private ParquetSchemas() {}

    static org.apache.parquet.schema.Type of(Field field, String name, Repetition repetition) {
        Type type = field.type();
        List<Field> children = type.children();
        Types.GroupBuilder<GroupType> group = Types.buildGroup(repetition).id(field.id());
        return switch (type.kind()) {
            case STRUCT ->
                group.addFields(members(children).toArray(org.apache.parquet.schema.Type[]::new))
                        .named(name);
            case LIST ->
                group.as(LogicalTypeAnnotation.listType())
                        .addField(Types.repeatedGroup()
                                .addField(of(children.get(0), "element", Repetition.OPTIONAL))
                                .named("list"))
                        .named(name);
            case MAP ->
                group.as(LogicalTypeAnnotation.mapType())
                        .addField(Types.repeatedGroup()
                                .addField(of(children.get(0), "key", Repetition.REQUIRED))
                                .addField(of(children.get(1), "value", Repetition.OPTIONAL))
                                .named("key_value"))
                        .named(name);
            case VARIANT ->
                group.required(PrimitiveTypeName.BINARY)
                        .named("value")
                        .required(PrimitiveTypeName.BINARY)
                        .named("metadata")
                        .named(name);
            default -> primitive(type, repetition).id(field.id()).named(name);
        };
    }

    /** The number of bytes that store a decimal with more digits than a long holds. */
    static int decimalBytes(int precision) {
        return BigInteger.TEN.pow(precision).bitLength() / Byte.SIZE + 1;
    }

    private static List<org.apache.parquet.schema.Type> members(List<Field> fields) {
        return fields.stream()
                .map(field -> of(field, field.name(), Repetition.OPTIONAL))
                .toList();
    }

    static Types.PrimitiveBuilder<PrimitiveType> primitive(Type type, Repetition repetition) {
        Types.PrimitiveBuilder<PrimitiveType> builder = Types.primitive(physical(type), repetition);
        return switch (type.kind()) {
            case BYTE -> builder.as(LogicalTypeAnnotation.intType(Byte.SIZE, true));
            case SHORT -> builder.as(LogicalTypeAnnotation.intType(Short.SIZE, true));
            case STRING, CHAR, VARCHAR -> builder.as(LogicalTypeAnnotation.stringType());
            case DATE -> builder.as(LogicalTypeAnnotation.dateType());
            case TIME ->
                builder.as(LogicalTypeAnnotation.timeType(
                        false, type.precision() > ParquetValues.MICROS_DIGITS ? TimeUnit.NANOS : TimeUnit.MICROS));
            case TIMESTAMP -> builder.as(LogicalTypeAnnotation.timestampType(true, TimeUnit.MICROS));
            case TIMESTAMP_NTZ -> builder.as(LogicalTypeAnnotation.timestampType(false, TimeUnit.MICROS));
            case DECIMAL ->
                builder.length(type.precision() > MAX_LONG_DIGITS ? decimalBytes(type.precision()) : 0)
                        .as(LogicalTypeAnnotation.decimalType(type.scale(), type.precision()));
            default -> builder;
        };
    }

    private static PrimitiveTypeName physical(Type type) {
        return switch (type.kind()) {
            case BOOLEAN, VOID -> PrimitiveTypeName.BOOLEAN;
            case BYTE, SHORT, INT, DATE, YEAR_MONTH_INTERVAL -> PrimitiveTypeName.INT32;
            case FLOAT -> PrimitiveTypeName.FLOAT;
            case DOUBLE -> PrimitiveTypeName.DOUBLE;
            case STRING, CHAR, VARCHAR, BINARY -> PrimitiveTypeName.BINARY;
            case DECIMAL ->
                type.precision() <= MAX_INT_DIGITS
                        ? PrimitiveTypeName.INT32
                        : type.precision() <= MAX_LONG_DIGITS
                                ? PrimitiveTypeName.INT64
                                : PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
            default -> PrimitiveTypeName.INT64;
        };
    }
}
