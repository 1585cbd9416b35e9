package dev.varve.internal.commit.schema;

import dev.varve.VarveException;
import dev.varve.internal.config.ColumnPath;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.util.List;

/**
 * Keeps the names and types of the fields that a constraint reads. Its text refers to them by name, and even a wider
 * type can change its result for the stored rows, as it does for {@code hash(n)}.
 */
final class ConstrainedFields {
    private ConstrainedFields() {}

    static void requireUnchanged(CheckConstraint constraint, List<Field> before, List<Field> after) {
        for (int id : constraint.fields()) {
            ColumnPath old = new ColumnPath(before, new Schema(0, before).path(id));
            List<Field> now = new Schema(0, after).path(id);
            if (now.isEmpty()) {
                throw refusal(constraint, old, "drop or replace");
            } else if (!names(now).equals(names(old.steps()))) {
                throw refusal(constraint, old, "rename");
            } else if (!shape(now.get(now.size() - 1).type())
                    .equals(shape(old.field().type()))) {
                throw refusal(constraint, old, "change the type of");
            }
        }
    }

    private static List<String> names(List<Field> path) {
        return path.stream().map(Field::name).toList();
    }

    /** The type without the comments and NOT NULL marks of its children, which no condition can see. */
    private static Type shape(Type type) {
        return type.isNested()
                ? Type.nested(
                        type.kind(),
                        type.children().stream()
                                .map(child -> Field.optional(child.id(), child.name(), shape(child.type())))
                                .toList())
                : type;
    }

    private static VarveException refusal(CheckConstraint constraint, ColumnPath field, String action) {
        return field.refusal(
                action,
                "the constraint " + constraint + " reads it",
                "Drop the constraint first, and add it again after the change.");
    }
}
