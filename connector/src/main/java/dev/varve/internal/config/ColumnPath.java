package dev.varve.internal.config;

import dev.varve.VarveException;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The path from a table's top-level columns down to one field.
 *
 * @param steps the fields on the path, ending with the target; empty for the table itself
 */
public record ColumnPath(List<Field> columns, List<Field> steps) {
    /** Follows {@code names}, ignoring letter case, and stops at the first name that does not exist. */
    public static ColumnPath walk(List<Field> columns, List<String> names) {
        List<Field> steps = new ArrayList<>();
        List<Field> level = columns;
        for (String name : names) {
            Optional<Field> step = Schema.named(level, name);
            if (step.isEmpty()) {
                break;
            }
            steps.add(step.get());
            level = step.get().type().children();
        }
        return new ColumnPath(columns, steps);
    }

    public static ColumnPath of(List<Field> columns, List<String> names) {
        ColumnPath found = walk(columns, names);
        if (found.steps.size() < names.size()) {
            throw VarveException.of(
                    "VARVE_COLUMN_NOT_FOUND",
                    "The table has no column " + ColumnNames.path(names) + ".",
                    found.children().isEmpty()
                            ? "Name " + found + " itself, which has no members."
                            : ColumnNames.choices(found.children()));
        }
        return found;
    }

    public Field field() {
        return steps.get(steps.size() - 1);
    }

    public ColumnPath parent() {
        return new ColumnPath(columns, steps.subList(0, steps.size() - 1));
    }

    public List<Field> children() {
        return steps.isEmpty() ? columns : field().type().children();
    }

    /**
     * Whether users may add, rename and reorder the children. They may in a table or a struct, but not in a list or a
     * map.
     */
    public boolean isStruct() {
        return steps.isEmpty() || field().type().kind() == Type.Kind.STRUCT;
    }

    public boolean isMapKey() {
        return steps.size() > 1
                && parent().field().type().kind() == Type.Kind.MAP
                && parent().children().get(0).id() == field().id();
    }

    public boolean isWithinMapKey() {
        return !steps.isEmpty() && (isMapKey() || parent().isWithinMapKey());
    }

    /** Returns the table's columns with the children of this field replaced. */
    public List<Field> withChildren(List<Field> children) {
        return steps.isEmpty()
                ? children
                : with(field().withType(Type.nested(field().type().kind(), children)));
    }

    /** Returns the table's columns with this field replaced. */
    public List<Field> with(Field replacement) {
        return parent().withChildren(parent().children().stream()
                .map(sibling -> sibling.id() == field().id() ? replacement : sibling)
                .toList());
    }

    /** The other children of the parent. */
    public List<Field> siblings() {
        return parent().children().stream()
                .filter(sibling -> sibling.id() != field().id())
                .toList();
    }

    /**
     * Returns the table's columns with the children of this field set to {@code others}, plus {@code child} at the
     * given position.
     */
    public List<Field> withChild(List<Field> others, Field child, ColumnPosition position) {
        int index = position instanceof ColumnPosition.First ? 0 : others.size();
        if (position instanceof ColumnPosition.After after) {
            index = 1
                    + others.indexOf(Schema.named(others, after.sibling())
                            .orElseThrow(() -> VarveException.of(
                                    "VARVE_COLUMN_NOT_FOUND",
                                    "Cannot put " + ColumnNames.quote(child.name()) + " after "
                                            + ColumnNames.quote(after.sibling()) + ", which is not beside it.",
                                    ColumnNames.choices(others))));
        }
        List<Field> children = new ArrayList<>(others);
        children.add(index, child);
        return withChildren(children);
    }

    public VarveException refusal(String action, String cause, String remedy) {
        return VarveException.of(
                "VARVE_INVALID_SCHEMA_CHANGE", "Cannot " + action + " " + this + ": " + cause + ".", remedy);
    }

    @Override
    public String toString() {
        return ColumnNames.path(steps.stream().map(Field::name).toList());
    }
}
