package dev.varve.internal.types;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The columns of a table at some version. */
public record Schema(int id, List<Field> fields) implements Serializable {
    public Schema {
        fields = List.copyOf(fields);
    }

    /** The fields from a top-level column down to the field with this id; empty if there is none. */
    public List<Field> path(int fieldId) {
        return pathWithin(fields, fieldId);
    }

    /** The field with this id, at any depth. */
    public Optional<Field> find(int fieldId) {
        List<Field> path = path(fieldId);
        return path.isEmpty() ? Optional.empty() : Optional.of(path.get(path.size() - 1));
    }

    /** The field with this id, which must exist. */
    public Field field(int fieldId) {
        return find(fieldId).orElseThrow(() -> new IllegalArgumentException("No field has the id " + fieldId));
    }

    /** Finds a field by name. An exact match is preferred; otherwise letter case is ignored. */
    public static Optional<Field> named(List<Field> siblings, String name) {
        return siblings.stream()
                .filter(field -> field.name().equals(name))
                .findFirst()
                .or(() -> siblings.stream()
                        .filter(field -> field.name().equalsIgnoreCase(name))
                        .findFirst());
    }

    private static List<Field> pathWithin(List<Field> fields, int fieldId) {
        for (Field field : fields) {
            if (field.id() == fieldId) {
                return List.of(field);
            }
            List<Field> rest = pathWithin(field.type().children(), fieldId);
            if (!rest.isEmpty()) {
                return Stream.concat(Stream.of(field), rest.stream()).toList();
            }
        }
        return List.of();
    }
}
