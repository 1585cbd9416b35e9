package dev.varve.internal.data.fragments;

import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Removes from columns the struct members that a read does not need. */
public final class StructPruning {
    private StructPruning() {}

    /** The top-level columns that contain these fields, without their other members. */
    public static List<Field> holding(ReadContext context, Set<Integer> fieldIds) {
        Set<Integer> onPath = fieldIds.stream()
                .flatMap(id -> context.path(id).stream())
                .map(Field::id)
                .collect(Collectors.toSet());
        return fieldIds.stream()
                .map(id -> context.path(id).get(0))
                .distinct()
                .map(column -> keep(column, onPath))
                .toList();
    }

    /** The columns that Spark requests by name, with only the nested members that it requests. */
    public static List<Field> requested(Schema schema, StructType request) {
        return Arrays.stream(request.fields())
                .map(field -> MetadataField.named(field.name())
                        .map(MetadataField::field)
                        .orElseGet(() -> member(schema.fields(), field)))
                .toList();
    }

    private static Field keep(Field field, Set<Integer> onPath) {
        List<Field> kept = field.type().children().stream()
                .filter(child -> onPath.contains(child.id()))
                .map(child -> keep(child, onPath))
                .toList();
        return kept.isEmpty() ? field : field.withType(Type.nested(field.type().kind(), kept));
    }

    private static Field member(List<Field> siblings, StructField request) {
        return prune(Schema.named(siblings, request.name()).orElseThrow(), request.dataType());
    }

    private static Field prune(Field field, DataType request) {
        List<Field> children = field.type().children();
        if (request instanceof StructType struct && field.type().kind() == Type.Kind.STRUCT) {
            children = Arrays.stream(struct.fields())
                    .map(member -> member(field.type().children(), member))
                    .toList();
        } else if (request instanceof ArrayType list) {
            children = List.of(prune(children.get(0), list.elementType()));
        } else if (request instanceof MapType map) {
            children = List.of(prune(children.get(0), map.keyType()), prune(children.get(1), map.valueType()));
        } else {
            return field;
        }
        return field.withType(Type.nested(field.type().kind(), children));
    }
}
