package dev.varve.internal.types;

import dev.varve.internal.types.Type.Kind;
import java.util.List;
import java.util.Objects;

/** The changes of type under which every stored value keeps its meaning, so that no file is rewritten. */
public final class TypeWidening {
    public static final String RULES =
            "A type can only widen: TINYINT to SMALLINT to INT to BIGINT, FLOAT to DOUBLE, a DECIMAL"
                    + " to one with no fewer digits on either side of the point, CHAR or VARCHAR to a longer VARCHAR or to"
                    + " STRING, VOID to any type. Otherwise add a column and fill it with UPDATE.";

    private static final List<Kind> INTEGERS = List.of(Kind.BYTE, Kind.SHORT, Kind.INT, Kind.LONG);
    private static final int MAX_DECIMAL_DIGITS = 38;

    private TypeWidening() {}

    /** Whether stored values can be read as another type. {@code VOID} has none, so its field is replaced instead. */
    public static boolean allows(Type from, Type to) {
        return switch (from.kind()) {
            case BYTE, SHORT, INT -> INTEGERS.indexOf(to.kind()) > INTEGERS.indexOf(from.kind());
            case FLOAT -> to.kind() == Kind.DOUBLE;
            case DECIMAL ->
                to.kind() == Kind.DECIMAL && to.scale() >= from.scale() && wholeDigits(to) >= wholeDigits(from);
            case CHAR, VARCHAR ->
                Objects.equals(from.qualifier(), to.qualifier())
                        && (to.kind() == Kind.STRING
                                || (to.kind() == Kind.VARCHAR && to.precision() >= from.precision()));
            default -> false;
        };
    }

    /** The type that a column of type {@code current} takes on to receive values of type {@code incoming}. */
    public static Type widenToHold(Type current, Type incoming) {
        if (current.kind() == Kind.DECIMAL && incoming.kind() == Kind.DECIMAL) {
            int scale = Math.max(current.scale(), incoming.scale());
            int precision = Math.max(wholeDigits(current), wholeDigits(incoming)) + scale;
            return precision <= MAX_DECIMAL_DIGITS ? Type.decimal(precision, scale) : current;
        }
        // A query's text is STRING however short it is, so that is no reason to give up a declared length.
        return incoming.kind() != Kind.STRING && allows(current, incoming) ? incoming : current;
    }

    private static int wholeDigits(Type decimal) {
        return decimal.precision() - decimal.scale();
    }
}
