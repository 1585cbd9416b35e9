package dev.varve.internal.data.parquet;

import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import dev.varve.internal.variants.Shredding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Converts between a {@link Shredding} and the Parquet group that Parquet's variant specification prescribes for it. */
final class ShreddedSchemas {
    static final String METADATA = "metadata";
    static final String VALUE = "value";
    static final String TYPED_VALUE = "typed_value";

    private static final List<Type> PLAIN_SCALARS = Stream.of(
                    Kind.BOOLEAN,
                    Kind.LONG,
                    Kind.FLOAT,
                    Kind.DOUBLE,
                    Kind.STRING,
                    Kind.BINARY,
                    Kind.DATE,
                    Kind.TIMESTAMP,
                    Kind.TIMESTAMP_NTZ)
            .map(Type::of)
            .toList();

    private ShreddedSchemas() {}

    /** The schema of a file. {@code shreddings} has its shredded columns, by id. */
    static MessageType message(List<Field> columns, Map<Integer, Shredding> shreddings) {
        List<org.apache.parquet.schema.Type> stored = new ArrayList<>();
        for (Field column : columns) {
            Shredding shredding = shreddings.get(column.id());
            stored.add(
                    shredding == null
                            ? ParquetSchemas.of(column, column.name(), Repetition.OPTIONAL)
                            : column(column, shredding));
        }
        return new MessageType("varve", stored);
    }

    /** The shredding of a variant, or of a field within it, in a file that Varve wrote. */
    static Shredding parse(GroupType stored) {
        if (!stored.containsField(TYPED_VALUE)) {
            return Shredding.NONE;
        }
        org.apache.parquet.schema.Type typed = stored.getType(TYPED_VALUE);
        if (typed.isPrimitive()) {
            return Shredding.ofScalar(scalarType(typed.asPrimitiveType()));
        }
        Map<String, Shredding> fields = new HashMap<>();
        typed.asGroupType().getFields().forEach(field -> fields.put(field.getName(), parse(field.asGroupType())));
        return Shredding.ofObject(fields);
    }

    private static GroupType column(Field column, Shredding shredding) {
        Types.GroupBuilder<GroupType> group =
                Types.optionalGroup().id(column.id()).as(variantAnnotation());
        return withValues(group.required(PrimitiveTypeName.BINARY).named(METADATA), shredding)
                .named(column.name());
    }

    private static Types.GroupBuilder<GroupType> withValues(Types.GroupBuilder<GroupType> group, Shredding shredding) {
        group.optional(PrimitiveTypeName.BINARY).named(VALUE);
        Type scalar = shredding.scalar();
        if (scalar != null) {
            group.addField(typedColumn(scalar));
        } else if (!shredding.fields().isEmpty()) {
            Types.GroupBuilder<GroupType> object = Types.optionalGroup();
            shredding
                    .fields()
                    .forEach((key, field) -> object.addField(
                            withValues(Types.requiredGroup(), field).named(key)));
            group.addField(object.named(TYPED_VALUE));
        }
        return group;
    }

    private static PrimitiveType typedColumn(Type scalar) {
        return ParquetSchemas.primitive(scalar, Repetition.OPTIONAL).named(TYPED_VALUE);
    }

    private static Type scalarType(PrimitiveType stored) {
        if (stored.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
            return Type.decimal(decimal.getPrecision(), decimal.getScale());
        }
        return PLAIN_SCALARS.stream()
                .filter(type -> typedColumn(type).equals(stored))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No variant is shredded as " + stored));
    }

    /** Null before Parquet 1.16, which added the annotation. */
    private static @Nullable LogicalTypeAnnotation variantAnnotation() {
        try {
            return (LogicalTypeAnnotation) LogicalTypeAnnotation.class
                    .getMethod("variantType", byte.class)
                    .invoke(null, (byte) 1);
        } catch (ReflectiveOperationException olderParquet) {
            return null;
        }
    }
}
