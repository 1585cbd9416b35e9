package dev.varve.internal.data;

import dev.varve.internal.spark.catalyst.Conversions;
import dev.varve.internal.types.Micros;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Converts between {@link Value}s and the objects in Spark's internal rows, without going through text. */
public final class SparkValues {
    private SparkValues() {}

    /**
     * Converts an object from an internal row. The bytes are copied, so the value stays valid if Spark reuses the row.
     */
    public static Value of(@Nullable Object internal) {
        if (internal == null) {
            return Value.ofNull();
        } else if (internal instanceof UTF8String text) {
            return new Value.Bytes(text.copy().getBytes());
        } else if (internal instanceof byte[] bytes) {
            return new Value.Bytes(bytes.clone());
        } else if (internal instanceof Double || internal instanceof Float) {
            return new Value.Real(((Number) internal).doubleValue());
        } else if (internal instanceof Decimal decimal) {
            return new Value.Dec(decimal.toJavaBigDecimal());
        } else if (internal instanceof Boolean flag) {
            return new Value.Bool(flag);
        }
        return Value.of(((Number) internal).longValue());
    }

    /** Returns what reads one field of a row. The most common types have a shortcut past the row's untyped getter. */
    public static Function<InternalRow, Value> reader(int ordinal, DataType type) {
        if (type.equals(DataTypes.LongType)
                || type.equals(DataTypes.TimestampType)
                || type.equals(DataTypes.TimestampNTZType)) {
            return row -> row.isNullAt(ordinal) ? Value.ofNull() : Value.of(row.getLong(ordinal));
        } else if (type.equals(DataTypes.IntegerType) || type.equals(DataTypes.DateType)) {
            return row -> row.isNullAt(ordinal) ? Value.ofNull() : Value.of(row.getInt(ordinal));
        }
        return row -> row.isNullAt(ordinal) ? Value.ofNull() : of(row.get(ordinal, type));
    }

    /** Reads one cell of a vector. The type must be an ordered one. */
    public static Value of(ColumnVector vector, int row, Type type) {
        if (vector.isNullAt(row)) {
            return Value.ofNull();
        }
        return switch (type.kind()) {
            case BOOLEAN -> new Value.Bool(vector.getBoolean(row));
            case FLOAT -> new Value.Real(vector.getFloat(row));
            case DOUBLE -> new Value.Real(vector.getDouble(row));
            case DECIMAL -> of(vector.getDecimal(row, type.precision(), type.scale()));
            case STRING, CHAR, VARCHAR, BINARY -> new Value.Bytes(vector.getBinary(row));
            default -> Value.of(integer(vector, row, type));
        };
    }

    /** Whether the type's values are {@link Value.Int}s. */
    public static boolean isInteger(Type type) {
        return switch (type.kind()) {
            case BYTE, SHORT, INT, LONG, DATE, TIME, TIMESTAMP, TIMESTAMP_NTZ, YEAR_MONTH_INTERVAL, DAY_TIME_INTERVAL ->
                true;
            default -> false;
        };
    }

    /** Reads one cell as a long. The cell must not be NULL, and {@link #isInteger} must be true for the type. */
    public static long integer(ColumnVector vector, int row, Type type) {
        return switch (type.kind()) {
            case BYTE -> vector.getByte(row);
            case SHORT -> vector.getShort(row);
            case INT, DATE, YEAR_MONTH_INTERVAL -> vector.getInt(row);
            default -> vector.getLong(row);
        };
    }

    /** Compares two cells of an ordered type, with NULL first. */
    public static int compare(Type type, ColumnVector a, int rowA, ColumnVector b, int rowB) {
        if (a.isNullAt(rowA) || b.isNullAt(rowB)) {
            return Boolean.compare(b.isNullAt(rowB), a.isNullAt(rowA));
        } else if (isInteger(type)) {
            return Long.compare(integer(a, rowA, type), integer(b, rowB, type));
        } else if (type.isText()) {
            return VectorBytes.compare(a, rowA, b, rowB);
        }
        return of(a, rowA, type).compareTo(of(b, rowB, type));
    }

    public static InternalRow row(List<Value> values, List<Type> types) {
        GenericInternalRow row = new GenericInternalRow(values.size());
        for (int i = 0; i < values.size(); i++) {
            row.update(i, internal(values.get(i), types.get(i)));
        }
        return row;
    }

    /** Formats a value for people to read. Timestamps are shown in UTC. */
    public static String text(Value value, Type type) {
        if (value instanceof Value.Int time && type.isTime()) {
            return switch (type.kind()) {
                case DATE -> LocalDate.ofEpochDay(time.value()).toString();
                case TIMESTAMP -> Micros.instant(time.value()).toString();
                default -> Conversions.localDateTime(time.value()).toString();
            };
        } else if (value instanceof Value.Bytes bytes && !type.isText()) {
            return HexFormat.of().formatHex(bytes.value());
        }
        return value.isNull() ? "NULL" : String.valueOf(internal(value, type));
    }

    /** The object that stands for a value in an internal row. */
    public static @Nullable Object internal(Value value, Type type) {
        if (value instanceof Value.Int number) {
            return switch (type.kind()) {
                case BYTE -> Byte.valueOf((byte) number.value());
                case SHORT -> Short.valueOf((short) number.value());
                case INT, DATE, YEAR_MONTH_INTERVAL -> Integer.valueOf((int) number.value());
                default -> Long.valueOf(number.value());
            };
        } else if (value instanceof Value.Real real) {
            return type.kind() == Type.Kind.FLOAT ? (Object) (float) real.value() : (Object) real.value();
        } else if (value instanceof Value.Dec decimal) {
            return Decimal.apply(decimal.value(), type.precision(), type.scale());
        } else if (value instanceof Value.Bytes bytes) {
            return type.isText() ? UTF8String.fromBytes(bytes.value()) : bytes.value();
        }
        return value instanceof Value.Bool flag ? flag.value() : null;
    }

    /**
     * The bytes of a string that is not NULL. Spark's binary rows and arrays are read directly, because on Spark 4 creating a
     * {@code UTF8String} costs more than copying the bytes.
     */
    public static byte[] utf8(SpecializedGetters row, int ordinal) {
        return row instanceof UnsafeRow || row instanceof UnsafeArrayData
                ? row.getBinary(ordinal)
                : row.getUTF8String(ordinal).getBytes();
    }
}
