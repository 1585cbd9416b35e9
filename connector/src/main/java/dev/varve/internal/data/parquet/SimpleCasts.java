package dev.varve.internal.data.parquet;

import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import dev.varve.internal.variants.VariantScalar;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;

/**
 * The casts from a variant that the reader does itself. Each has one obvious result, which no setting or time zone changes. All
 * other casts, and all that fail, are left to Spark.
 */
public final class SimpleCasts {
    /** Below this, a long is exact as a double. So are the powers of ten, and their quotient is then correctly rounded. */
    private static final long EXACT_IN_DOUBLE = 1L << 52;

    private SimpleCasts() {}

    /** Whether some values can be cast to this type. */
    public static boolean canGive(Type type) {
        return switch (type.kind()) {
            case BOOLEAN, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, BINARY, DATE, TIMESTAMP, TIMESTAMP_NTZ -> true;
            case STRING -> type.qualifier() == null;
            case DECIMAL -> type.precision() <= VariantScalar.DECIMAL_DIGITS;
            default -> false;
        };
    }

    /** Casts a value and puts it into a vector of the wanted type. Returns false if the cast is left to Spark. */
    static boolean put(VariantScalar value, Type wanted, WritableColumnVector target, int row) {
        if (wanted.kind() == Kind.DECIMAL) {
            return isExactNumber(value) && putDecimal(value, wanted, target, row);
        } else if (wanted.kind() == Kind.DOUBLE && isExactNumber(value)) {
            boolean exact = value.number() > -EXACT_IN_DOUBLE && value.number() < EXACT_IN_DOUBLE;
            target.putDouble(row, (double) value.number() / (double) VariantScalar.powerOfTen(value.scale()));
            return exact;
        }
        long number = value.number();
        if (value.kind() == Kind.LONG ? !holds(wanted.kind(), number) : value.kind() != wanted.kind()) {
            return false;
        }
        switch (wanted.kind()) {
            case BOOLEAN -> target.putBoolean(row, number != 0);
            case BYTE -> target.putByte(row, (byte) number);
            case SHORT -> target.putShort(row, (short) number);
            case INT, DATE -> target.putInt(row, (int) number);
            case LONG, TIMESTAMP, TIMESTAMP_NTZ -> target.putLong(row, number);
            case FLOAT -> target.putFloat(row, Float.intBitsToFloat((int) number));
            case DOUBLE -> target.putDouble(row, Double.longBitsToDouble(number));
            case STRING, BINARY -> target.putByteArray(row, value.bytes(), value.start(), value.length());
            default -> {
                return false;
            }
        }
        return true;
    }

    private static boolean isExactNumber(VariantScalar value) {
        return value.kind() == Kind.LONG || value.kind() == Kind.DECIMAL;
    }

    private static boolean holds(Kind integer, long number) {
        return switch (integer) {
            case BYTE -> number == (byte) number;
            case SHORT -> number == (short) number;
            case INT -> number == (int) number;
            default -> integer == Kind.LONG;
        };
    }

    private static boolean putDecimal(VariantScalar value, Type wanted, WritableColumnVector target, int row) {
        int zeros = wanted.scale() - value.scale();
        if (zeros < 0 || !VariantScalar.fits(value.number(), wanted.precision() - zeros)) {
            return false;
        }
        long unscaled = value.number() * VariantScalar.powerOfTen(zeros);
        if (wanted.precision() <= ParquetSchemas.MAX_INT_DIGITS) {
            target.putInt(row, (int) unscaled);
        } else {
            target.putLong(row, unscaled);
        }
        return true;
    }
}
