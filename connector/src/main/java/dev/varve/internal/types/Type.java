package dev.varve.internal.types;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The type of a field. Nested types share one shape: a struct's children are its members, a list has the child
 * {@code element}, and a map has {@code key} and {@code value}.
 *
 * @param precision the digits of a decimal or a time, or the length of a {@code char} or {@code varchar}; else 0
 * @param qualifier the collation of a text type (absent for the binary collation), or the fields of an interval, such
 *     as {@code day to second}
 */
public record Type(
        Kind kind,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) int precision,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) int scale,
        @Nullable String qualifier,
        List<Field> children)
        implements Serializable {

    public enum Kind {
        BOOLEAN,
        BYTE,
        SHORT,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        DECIMAL,
        STRING,
        CHAR,
        VARCHAR,
        BINARY,
        DATE,
        TIME,
        TIMESTAMP,
        TIMESTAMP_NTZ,
        YEAR_MONTH_INTERVAL,
        DAY_TIME_INTERVAL,
        VARIANT,
        VOID,
        STRUCT,
        LIST,
        MAP
    }

    public Type {
        children = List.copyOf(children);
    }

    public static Type of(Kind kind) {
        return new Type(kind, 0, 0, null, List.of());
    }

    public static Type decimal(int precision, int scale) {
        return new Type(Kind.DECIMAL, precision, scale, null, List.of());
    }

    public static Type nested(Kind kind, List<Field> children) {
        return new Type(kind, 0, 0, null, children);
    }

    public boolean isNested() {
        return kind == Kind.STRUCT || kind == Kind.LIST || kind == Kind.MAP;
    }

    public boolean isText() {
        return kind == Kind.STRING || kind == Kind.CHAR || kind == Kind.VARCHAR;
    }

    public boolean isFloating() {
        return kind == Kind.FLOAT || kind == Kind.DOUBLE;
    }

    /** Whether the type is a date or a timestamp. Event-time and insert-time columns must have such a type. */
    public boolean isTime() {
        return kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMP_NTZ;
    }

    /**
     * Whether {@link Value} compares values of this type as SQL does. If it does not, bounds and sort certificates must
     * not be used for the type.
     */
    public boolean isOrdered() {
        return !isNested() && kind != Kind.VARIANT && kind != Kind.VOID && !(isText() && qualifier != null);
    }
}
