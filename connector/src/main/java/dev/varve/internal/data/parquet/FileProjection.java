package dev.varve.internal.data.parquet;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Describes how to read some fields of a table from a file that Varve wrote. Fields are matched by id. Both the Parquet
 * type and the Spark type use the names in the file and the order of the request. A struct member that the file lacks
 * is requested under a name that the file does not use, so it reads as NULL.
 *
 * @param conversion converts decoded values to the table's type, or is null if they have that type already. Not every
 *     Spark version can decode a field directly into a wider type.
 */
public record FileProjection(
        org.apache.parquet.schema.Type parquet,
        DataType spark,
        @Nullable CellConversion conversion) {
    private FileProjection(org.apache.parquet.schema.Type parquet, DataType spark) {
        this(parquet, spark, null);
    }

    /** The conversion that one top-level column needs, if any. */
    static Optional<CellConversion> conversion(MessageType file, Field column) {
        return member(file, column).map(stored -> of(stored, column.type()).conversion);
    }

    /** {@code chosen} has, by id, the projections of the columns for which the caller has chosen what to decode. */
    static FileProjection of(MessageType file, List<Field> columns, Map<Integer, FileProjection> chosen) {
        return struct(file, columns, chosen);
    }

    /**
     * Finds the Parquet column of a field that is not inside a list or map. The result is empty if the file lacks the
     * field.
     *
     * @param path the fields from a top-level column down to that field
     */
    static Optional<ColumnDescriptor> column(MessageType file, List<Field> path) {
        org.apache.parquet.schema.Type type = file;
        String[] names = new String[path.size()];
        for (int i = 0; i < names.length; i++) {
            Optional<org.apache.parquet.schema.Type> member = member(type.asGroupType(), path.get(i));
            if (member.isEmpty()) {
                return Optional.empty();
            }
            type = member.get();
            names[i] = type.getName();
        }
        return Optional.of(file.getColumnDescription(names));
    }

    /** The Spark type of a list, given its element type, or of a map, given its key and value types. */
    public static DataType collectionType(List<DataType> children) {
        return children.size() == 1
                ? new ArrayType(children.get(0), true)
                : new MapType(children.get(0), children.get(1), true);
    }

    public static StructField nullableField(String name, DataType type) {
        return new StructField(name, type, true, Metadata.empty());
    }

    private static FileProjection of(org.apache.parquet.schema.Type stored, Type type) {
        if (type.kind() == Type.Kind.STRUCT) {
            return struct(stored.asGroupType(), type.children(), Map.of());
        } else if (!type.isNested()) {
            Type written = typeWhenWritten(stored, type);
            return new FileProjection(
                    stored,
                    SparkTypes.inVector(written),
                    CellConversion.widening(written, type).orElse(null));
        }
        GroupType repeated = stored.asGroupType().getType(0).asGroupType();
        List<FileProjection> children = IntStream.range(0, type.children().size())
                .mapToObj(i ->
                        ofCollectionChild(repeated.getType(i), type.children().get(i)))
                .toList();
        return collection(stored.asGroupType(), children)
                .withConversionIfNeeded(children, type.children(), CellConversion::ofCollection);
    }

    /**
     * Projects a list's element, or a map's key or value. If the file stores it under another id, its type was
     * {@code VOID} when the file was written. Its NULLs are still read, because they give the size of the list or map.
     */
    private static FileProjection ofCollectionChild(org.apache.parquet.schema.Type stored, Field child) {
        return stored.getId().intValue() == child.id()
                ? of(stored, child.type())
                : new FileProjection(stored, DataTypes.BooleanType, CellConversion.toNull());
    }

    /**
     * The type that a primitive field had when the file was written, given its type now. The maximum length of a string
     * is ignored.
     */
    private static Type typeWhenWritten(org.apache.parquet.schema.Type stored, Type now) {
        LogicalTypeAnnotation annotation = stored.getLogicalTypeAnnotation();
        if (annotation instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
            return Type.decimal(decimal.getPrecision(), decimal.getScale());
        } else if (annotation instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation small) {
            return Type.of(small.getBitWidth() == Byte.SIZE ? Type.Kind.BYTE : Type.Kind.SHORT);
        }
        return switch (now.kind()) {
            case LONG ->
                physicalType(stored.asPrimitiveType()).equals(DataTypes.IntegerType) ? Type.of(Type.Kind.INT) : now;
            case DOUBLE ->
                physicalType(stored.asPrimitiveType()).equals(DataTypes.FloatType) ? Type.of(Type.Kind.FLOAT) : now;
            default -> now;
        };
    }

    /**
     * Adds a conversion to the projection of a nested field if it needs one. It does if a child needs a conversion, or
     * if a child is read that was not requested.
     */
    private FileProjection withConversionIfNeeded(
            List<FileProjection> children, List<Field> fields, Function<List<CellConversion>, CellConversion> combine) {
        return children.size() == fields.size() && children.stream().allMatch(child -> child.conversion == null)
                ? this
                : new FileProjection(
                        parquet,
                        spark,
                        combine.apply(IntStream.range(0, fields.size())
                                .mapToObj(i -> Objects.requireNonNullElseGet(
                                        children.get(i).conversion,
                                        () -> CellConversion.unchanged(
                                                fields.get(i).type())))
                                .toList()));
    }

    private static FileProjection collection(GroupType stored, List<FileProjection> children) {
        GroupType repeated = stored.getType(0).asGroupType();
        return new FileProjection(
                stored.withNewFields(repeated.withNewFields(
                        children.stream().map(FileProjection::parquet).toList())),
                collectionType(children.stream().map(FileProjection::spark).toList()));
    }

    private static FileProjection struct(GroupType stored, List<Field> fields, Map<Integer, FileProjection> chosen) {
        List<FileProjection> members = new ArrayList<>();
        for (Field field : fields) {
            members.add(member(stored, field)
                    .map(member ->
                            Objects.requireNonNullElseGet(chosen.get(field.id()), () -> of(member, field.type())))
                    .orElseGet(() -> missing(stored, field)));
        }
        if (fields.stream().allMatch(field -> member(stored, field).isEmpty())) {
            // The file has none of the requested members. Read one that it has, to tell a NULL struct from a struct of
            // NULLs.
            members.add(smallestPart(stored.getType(0)));
        }
        return group(stored, members)
                .withConversionIfNeeded(
                        members,
                        fields,
                        each -> CellConversion.ofStruct(
                                IntStream.range(0, each.size()).toArray(), each));
    }

    static FileProjection group(GroupType stored, List<FileProjection> members) {
        return new FileProjection(
                stored.withNewFields(
                        members.stream().map(FileProjection::parquet).toList()),
                new StructType(members.stream()
                        .map(member -> nullableField(member.parquet().getName(), member.spark()))
                        .toArray(StructField[]::new)));
    }

    private static FileProjection missing(GroupType stored, Field field) {
        String name = "missing_" + field.id();
        while (stored.containsField(name)) {
            name += "_";
        }
        return new FileProjection(
                ParquetSchemas.of(field, name, Repetition.OPTIONAL), SparkTypes.inVector(field.type()));
    }

    /**
     * Projects the smallest readable part of a stored field. It uses only the types in the file, because the table may
     * no longer have the field.
     */
    private static FileProjection smallestPart(org.apache.parquet.schema.Type stored) {
        if (stored.isPrimitive()) {
            return new FileProjection(stored, physicalType(stored.asPrimitiveType()));
        }
        GroupType group = stored.asGroupType();
        return group.getType(0).isRepetition(Repetition.REPEATED)
                ? collection(
                        group,
                        group.getType(0).asGroupType().getFields().stream()
                                .map(FileProjection::smallestPart)
                                .toList())
                : group(group, List.of(smallestPart(group.getType(0))));
    }

    private static DataType physicalType(PrimitiveType stored) {
        if (stored.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
            return new DecimalType(decimal.getPrecision(), decimal.getScale());
        }
        return switch (stored.getPrimitiveTypeName()) {
            case BOOLEAN -> DataTypes.BooleanType;
            case INT32 -> DataTypes.IntegerType;
            case INT64 -> DataTypes.LongType;
            case FLOAT -> DataTypes.FloatType;
            case DOUBLE -> DataTypes.DoubleType;
            default -> DataTypes.BinaryType;
        };
    }

    private static Optional<org.apache.parquet.schema.Type> member(GroupType stored, Field field) {
        return stored.getFields().stream()
                .filter(member -> member.getId() != null && member.getId().intValue() == field.id())
                .findFirst();
    }

    /** The Parquet columns to decode, as a schema. */
    MessageType requested() {
        return new MessageType("requested", parquet.asGroupType().getFields());
    }
}
