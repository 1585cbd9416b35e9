package dev.varve.internal.types;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.io.Serializable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a child of a nested type. Files refer to a field by its id, which is never reused, so renaming a field
 * changes no file.
 *
 * @param annotations the engine's own metadata for the field, as JSON text that Varve stores but does not interpret
 * @param part null except in the columns of a scan, where it asks for only a part of the {@code VARIANT} column with this id
 */
public record Field(
        int id,
        String name,
        Type type,
        boolean required,
        @Nullable String comment,
        @Nullable String annotations,
        @JsonIgnore @Nullable VariantPart part)
        implements Serializable {
    public Field(
            int id, String name, Type type, boolean required, @Nullable String comment, @Nullable String annotations) {
        this(id, name, type, required, comment, annotations, null);
    }

    public static Field optional(int id, String name, Type type) {
        return new Field(id, name, type, false, null, null);
    }

    public Field withType(Type newType) {
        return new Field(id, name, newType, required, comment, annotations, part);
    }

    /** This field and all those within it. */
    public Stream<Field> tree() {
        return Stream.concat(Stream.of(this), type.children().stream().flatMap(Field::tree));
    }
}
