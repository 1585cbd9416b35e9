package dev.varve.internal.types;

import dev.varve.internal.types.Type.Kind;
import java.util.List;
import java.util.Objects;

/** The type changes that keep the meaning of every stored value, and therefore need no file to be rewritten. */
public final class TypeWidening {
    public static final String RULES =
            "A type can only widen: TINYINT to SMALLINT to INT to BIGINT, FLOAT to DOUBLE, a DECIMAL"
                    + " to one with no fewer digits on either side of the point, CHAR or VARCHAR to a longer VARCHAR or to"
                    + " STRING, VOID to any type. Otherwise add a column and fill it with UPDATE.";

    private static final List<Kind> INTEGERS = List.of(Kind.BYTE, Kind.SHORT, Kind.INT, Kind.LONG);
    private static final int MAX_DECIMAL_DIGITS = 38;

    private TypeWidening() {}

    /**
     * Whether values stored as {@code from} can be read as {@code to}. It is false for {@code VOID}: such a field
     * stores no values, so the caller replaces it with a new field.
     */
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

    /**
     * The type to which a column must be widened to hold {@code incoming} values. It is {@code current} if no widening
     * is needed or possible.
     */
    public static Type widenToHold(Type current, Type incoming) {
        if (current.kind() == Kind.DECIMAL && incoming.kind() == Kind.DECIMAL) {
            int scale = Math.max(current.scale(), incoming.scale());
            int precision = Math.max(wholeDigits(current), wholeDigits(incoming)) + scale;
            return precision <= MAX_DECIMAL_DIGITS ? Type.decimal(precision, scale) : current;
        }
        // Queries produce STRING even for short text, so an incoming STRING does not remove a declared length.
        return incoming.kind() != Kind.STRING && allows(current, incoming) ? incoming : current;
    }

    private static int wholeDigits(Type decimal) {
        return decimal.precision() - decimal.scale();
    }
}
