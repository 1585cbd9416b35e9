package dev.varve.internal.data.parquet;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.ArrayList;
import java.util.List;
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
 * Some fields of a table as one file stores them, matched by id. The Parquet and Spark sides both use the file's names
 * and the request's order. A struct member that the file lacks gets a name that it does not have, and so reads as NULL.
 *
 * @param conversion absent unless a field has been widened since the file was written, which not every Spark decodes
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

    static FileProjection of(MessageType file, List<Field> columns) {
        return struct(file, columns);
    }

    /** The column of a field outside lists and maps, given the fields that lead to it; empty if the file lacks it. */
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
            return struct(stored.asGroupType(), type.children());
        } else if (!type.isNested()) {
            Type written = written(stored, type);
            return new FileProjection(
                    stored,
                    SparkTypes.inVector(written),
                    CellConversion.widening(written, type).orElse(null));
        }
        GroupType repeated = stored.asGroupType().getType(0).asGroupType();
        List<FileProjection> children = IntStream.range(0, type.children().size())
                .mapToObj(i -> ofPart(repeated.getType(i), type.children().get(i)))
                .toList();
        return collection(stored.asGroupType(), children)
                .converted(children, type.children(), CellConversion::ofCollection);
    }

    /** An element, key or value that has another id in the file was {@code VOID} then. Its NULLs still tell how many there are. */
    private static FileProjection ofPart(org.apache.parquet.schema.Type stored, Field part) {
        return stored.getId().intValue() == part.id()
                ? of(stored, part.type())
                : new FileProjection(stored, DataTypes.BooleanType, CellConversion.toNull());
    }

    /** The type that a leaf of type {@code now} had when it was written, lengths of text aside. */
    private static Type written(org.apache.parquet.schema.Type stored, Type now) {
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

    /** This projection of a nested field, with a conversion if one of its children has one or is not among the fields. */
    private FileProjection converted(
            List<FileProjection> children, List<Field> fields, Function<List<CellConversion>, CellConversion> whole) {
        return children.size() == fields.size() && children.stream().allMatch(child -> child.conversion == null)
                ? this
                : new FileProjection(
                        parquet,
                        spark,
                        whole.apply(IntStream.range(0, fields.size())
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

    private static FileProjection struct(GroupType stored, List<Field> fields) {
        List<FileProjection> members = new ArrayList<>();
        for (Field field : fields) {
            members.add(member(stored, field)
                    .map(member -> of(member, field.type()))
                    .orElseGet(() -> missing(stored, field)));
        }
        if (fields.stream().allMatch(field -> member(stored, field).isEmpty())) {
            // Only a stored member can tell a NULL struct from a struct of NULLs.
            members.add(witness(stored.getType(0)));
        }
        return group(stored, members)
                .converted(
                        members,
                        fields,
                        each -> CellConversion.ofStruct(
                                IntStream.range(0, each.size()).toArray(), each));
    }

    private static FileProjection group(GroupType stored, List<FileProjection> members) {
        return new FileProjection(
                stored.withNewFields(
                        members.stream().map(FileProjection::parquet).toList()),
                new StructType(members.stream()
                        .map(member ->
                                nullableField(member.parquet().getName(), member.spark()))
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

    /** As little of a stored field as can be read, whatever its type once was. */
    private static FileProjection witness(org.apache.parquet.schema.Type stored) {
        if (stored.isPrimitive()) {
            return new FileProjection(stored, physicalType(stored.asPrimitiveType()));
        }
        GroupType group = stored.asGroupType();
        return group.getType(0).isRepetition(Repetition.REPEATED)
                ? collection(
                        group,
                        group.getType(0).asGroupType().getFields().stream()
                                .map(FileProjection::witness)
                                .toList())
                : group(group, List.of(witness(group.getType(0))));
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
}
