package dev.varve.internal.types;

import java.util.Arrays;
import java.util.Optional;

/** The columns that every table has without declaring them. Their ids are reserved. */
public enum MetadataField {
    INSERT_TIME(2147483001, "_insert_time", Type.Kind.TIMESTAMP, "When the row arrived"),
    ROW_ID(2147483002, "_row_id", Type.Kind.LONG, "The row's identity, kept through every change"),
    CREATED_AT_VERSION(2147483003, "_created_at_version", Type.Kind.LONG, "The version that added the row"),
    UPDATED_AT_VERSION(2147483004, "_updated_at_version", Type.Kind.LONG, "The version that last changed the row"),
    FRAGMENT(2147483005, "_fragment", Type.Kind.LONG, "The fragment that holds the row"),
    POSITION(2147483006, "_position", Type.Kind.LONG, "The row's physical position in its fragment");

    private final int id;
    private final String columnName;
    private final Type.Kind kind;
    private final String comment;

    MetadataField(int id, String columnName, Type.Kind kind, String comment) {
        this.id = id;
        this.columnName = columnName;
        this.kind = kind;
        this.comment = comment;
    }

    public int id() {
        return id;
    }

    public String columnName() {
        return columnName;
    }

    public Field field() {
        return new Field(id, columnName, Type.of(kind), this != INSERT_TIME, comment, null);
    }

    /** Whether an id lies in the range that no declared field may use. */
    public static boolean isReserved(int fieldId) {
        return fieldId >= INSERT_TIME.id;
    }

    public static Optional<MetadataField> withId(int fieldId) {
        return Arrays.stream(values()).filter(field -> field.id == fieldId).findFirst();
    }

    public static Optional<MetadataField> named(String name) {
        return Arrays.stream(values())
                .filter(field -> field.columnName.equalsIgnoreCase(name))
                .findFirst();
    }
}
