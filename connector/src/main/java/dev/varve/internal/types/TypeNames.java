package dev.varve.internal.types;

/** Formats types for error messages, using their SQL names. */
public final class TypeNames {
    public static final String USE_AN_ORDERED_TYPE =
            "Use a column that is not nested, a variant, void or text with a collation.";

    private TypeNames() {}

    public static String of(Type type) {
        String name = switch (type.kind()) {
            case BYTE -> "TINYINT";
            case SHORT -> "SMALLINT";
            case LONG -> "BIGINT";
            case LIST -> "ARRAY";
            case YEAR_MONTH_INTERVAL, DAY_TIME_INTERVAL -> "INTERVAL";
            case DECIMAL -> "DECIMAL(" + type.precision() + "," + type.scale() + ")";
            case CHAR, VARCHAR -> type.kind() + "(" + type.precision() + ")";
            default -> type.kind().name();
        };
        return type.qualifier() == null ? name : name + (type.isText() ? " COLLATE " : " ") + type.qualifier();
    }
}
