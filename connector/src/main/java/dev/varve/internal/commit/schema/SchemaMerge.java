package dev.varve.internal.commit.schema;

import dev.varve.internal.config.ColumnPosition;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.TypeWidening;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Adds and widens columns so that a table can hold the rows of a write. The writer must handle any other difference
 * with a cast.
 */
final class SchemaMerge {
    private SchemaMerge() {}

    static void apply(DefinitionEditor editor, List<String> parent, List<Field> current, List<Field> incoming) {
        for (Field field : incoming) {
            Optional<Field> match = Schema.named(current, field.name());
            if (match.isEmpty()) {
                editor.addColumn(parent, optional(field), ColumnPosition.last());
            } else {
                List<String> path = Stream.concat(
                                parent.stream(), Stream.of(match.get().name()))
                        .toList();
                mergeType(editor, path, match.get().type(), optional(field).type());
            }
        }
    }

    private static void mergeType(DefinitionEditor editor, List<String> path, Type current, Type incoming) {
        if (current.kind() == Type.Kind.VOID) {
            editor.widen(path, incoming);
        } else if (!current.isNested()) {
            editor.widen(path, TypeWidening.widenToHold(current, incoming));
        } else if (current.kind() == incoming.kind()) {
            List<Field> children = incoming.children();
            // A map's key never changes, unless it is VOID, which only an empty map can have.
            int fixed = current.children().get(0).type().kind() == Type.Kind.VOID ? 0 : keyCount(incoming);
            apply(editor, path, current.children(), children.subList(fixed, children.size()));
        }
    }

    /**
     * Makes a field and its children optional, except for map keys. A later write may have NULL where this one has
     * none.
     */
    private static Field optional(Field field) {
        Type type = field.type();
        if (type.isNested()) {
            List<Field> children = type.children();
            type = Type.nested(
                    type.kind(),
                    Stream.concat(
                                    children.stream().limit(keyCount(type)),
                                    children.stream().skip(keyCount(type)).map(SchemaMerge::optional))
                            .toList());
        }
        return new Field(field.id(), field.name(), type, false, field.comment(), field.annotations());
    }

    private static int keyCount(Type type) {
        return type.kind() == Type.Kind.MAP ? 1 : 0;
    }
}
