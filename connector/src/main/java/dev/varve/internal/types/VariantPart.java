package dev.varve.internal.types;

import java.io.Serializable;

/**
 * What a scan takes from a {@code VARIANT} column in place of the whole value.
 *
 * <p>A query that casts a path to a type reads two parts. A row's value is in the {@code TYPED} part if the cast is so simple
 * that it cannot fail or depend on a setting, and otherwise in the {@code UNTYPED} part, which Spark casts. So the reader
 * never raises an error for a row that the query would not have evaluated.
 *
 * @param wanted the type that the query casts the path to. If it is {@code VARIANT}, every value is untyped.
 */
public record VariantPart(VariantPath path, Type wanted, Role role) implements Serializable {
    public static final VariantPart PRESENCE =
            new VariantPart(VariantPath.ROOT, Type.of(Type.Kind.VARIANT), Role.PRESENCE);

    public enum Role {
        /** The value at the path, as the wanted type. */
        TYPED,
        /** The value at the path, as a variant, in the rows whose cast is left to Spark. */
        UNTYPED,
        /** Whether the column is not NULL. */
        PRESENCE
    }

    public VariantPart withRole(Role other) {
        return new VariantPart(path, wanted, other);
    }

    /** The field by which a scan reads this part of a column. It has the column's id, because the same files hold it. */
    public Field of(Field column, String name) {
        Type type = switch (role) {
            case TYPED -> wanted;
            case UNTYPED -> Type.of(Type.Kind.VARIANT);
            case PRESENCE -> Type.of(Type.Kind.BOOLEAN);
        };
        return new Field(column.id(), name, type, false, null, null, this);
    }
}
