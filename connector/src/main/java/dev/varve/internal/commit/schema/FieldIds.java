package dev.varve.internal.commit.schema;

import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.ArrayList;
import java.util.List;

/** Hands out field ids that the table has never used. */
final class FieldIds {
    private int last;

    FieldIds(int last) {
        this.last = last;
    }

    int last() {
        return last;
    }

    Field assign(Field field) {
        return assign(List.of(field)).get(0);
    }

    /** Assigns ids to the siblings first, and then to the children of each. */
    List<Field> assign(List<Field> siblings) {
        int id = last;
        last += siblings.size();
        List<Field> numbered = new ArrayList<>();
        for (Field field : siblings) {
            id++;
            Type type = field.type();
            Type inner = type.isNested() ? Type.nested(type.kind(), assign(type.children())) : type;
            numbered.add(new Field(id, field.name(), inner, field.required(), field.comment(), field.annotations()));
        }
        return numbered;
    }
}
