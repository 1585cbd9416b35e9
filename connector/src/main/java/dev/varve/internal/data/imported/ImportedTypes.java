package dev.varve.internal.data.imported;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.parquet.ParquetValues;
import dev.varve.internal.spark.catalyst.ParquetField;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import dev.varve.internal.types.TypeWidening;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Determines the types of an imported file's fields, and the table types that they can be read as. */
public final class ImportedTypes {
    private ImportedTypes() {}

    /** The type of a field that has no children, or is a variant. */
    public static Type of(ParquetField leaf) {
        if (leaf.annotation() instanceof TimestampLogicalTypeAnnotation time && leaf.column() != null) {
            return Type.of(time.isAdjustedToUTC() ? Kind.TIMESTAMP : Kind.TIMESTAMP_NTZ);
        }
        return leaf.isAnnotated("VARIANT") ? Type.of(Kind.VARIANT) : SparkTypes.type(leaf.name(), leaf.decoded());
    }

    /**
     * Whether every value of a field can be read as {@code wanted}, which must not be a nested type. The maximum length
     * of a string is not checked.
     */
    public static boolean fits(ParquetField field, Type wanted) {
        Type stored = of(field);
        return switch (wanted.kind()) {
            case VARIANT ->
                field.child("metadata").isPresent()
                        && (field.child("value").isPresent() || field.isAnnotated("VARIANT"));
            case STRING, CHAR, VARCHAR -> isStoredAs(field, PrimitiveTypeName.BINARY) && stored.kind() != Kind.DECIMAL;
            case BINARY -> stored.kind() == Kind.BINARY || stored.kind() == Kind.STRING;
            case YEAR_MONTH_INTERVAL -> stored.kind() == Kind.INT && field.annotation() == null;
            case DAY_TIME_INTERVAL -> stored.kind() == Kind.LONG && field.annotation() == null;
            case TIMESTAMP -> stored.kind() == Kind.TIMESTAMP || stored.kind() == Kind.TIMESTAMP_NTZ;
            case TIME ->
                stored.kind() == Kind.TIME
                        && stored.precision() <= Math.max(wanted.precision(), ParquetValues.MICROS_DIGITS);
            default ->
                stored.equals(wanted)
                        || TypeWidening.allows(stored, wanted)
                        || (wanted.kind() == Kind.LONG && isInNanos(field));
        };
    }

    public static boolean isInNanos(ParquetField field) {
        return field.annotation() instanceof TimestampLogicalTypeAnnotation time && time.getUnit() == TimeUnit.NANOS;
    }

    public static boolean isStoredAs(ParquetField field, PrimitiveTypeName physical) {
        return field.column() != null && field.column().getPrimitiveType().getPrimitiveTypeName() == physical;
    }
}
