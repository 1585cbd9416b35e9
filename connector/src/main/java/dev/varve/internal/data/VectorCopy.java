package dev.varve.internal.data;

import dev.varve.internal.types.Type;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.Decimal;

/** Copies runs of cells, of any type, between column vectors. */
public final class VectorCopy {
    private VectorCopy() {}

    /**
     * Copies {@code count} cells. Between two resets of {@code target}, the caller must write its cells in ascending
     * order.
     */
    public static void copy(
            Type type, WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        target.reserve(to + count);
        if (source.isAllNull()) {
            target.putNulls(to, count);
        } else if (!source.hasNull()) {
            copyNonNull(type, source, from, target, to, count);
        } else {
            int runStart = 0;
            for (int i = 0; i < count; i++) {
                if (source.isNullAt(from + i)) {
                    copyNonNull(type, source, from + runStart, target, to + runStart, i - runStart);
                    target.putNull(to + i);
                    runStart = i + 1;
                }
            }
            copyNonNull(type, source, from + runStart, target, to + runStart, count - runStart);
        }
    }

    private static void copyNonNull(
            Type type, WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        switch (type.kind()) {
            case BOOLEAN -> {
                for (int i = 0; i < count; i++) {
                    target.putBoolean(to + i, source.getBoolean(from + i));
                }
            }
            case BYTE -> {
                for (int i = 0; i < count; i++) {
                    target.putByte(to + i, source.getByte(from + i));
                }
            }
            case SHORT -> {
                for (int i = 0; i < count; i++) {
                    target.putShort(to + i, source.getShort(from + i));
                }
            }
            case FLOAT -> {
                for (int i = 0; i < count; i++) {
                    target.putFloat(to + i, source.getFloat(from + i));
                }
            }
            case DOUBLE -> {
                for (int i = 0; i < count; i++) {
                    target.putDouble(to + i, source.getDouble(from + i));
                }
            }
            case INT, DATE, YEAR_MONTH_INTERVAL -> copyInts(source, from, target, to, count);
            case LONG, TIME, TIMESTAMP, TIMESTAMP_NTZ, DAY_TIME_INTERVAL -> copyLongs(source, from, target, to, count);
            case STRING, CHAR, VARCHAR, BINARY -> copyBytes(source, from, target, to, count);
            case DECIMAL -> {
                if (type.precision() <= Decimal.MAX_INT_DIGITS()) {
                    copyInts(source, from, target, to, count);
                } else if (type.precision() <= Decimal.MAX_LONG_DIGITS()) {
                    copyLongs(source, from, target, to, count);
                } else {
                    copyBytes(source, from, target, to, count);
                }
            }
            case VARIANT -> {
                for (int child = 0; child < 2; child++) {
                    copy(Type.of(Type.Kind.BINARY), source.getChild(child), from, target.getChild(child), to, count);
                }
            }
            case STRUCT -> copyChildren(type, source, from, target, to, count);
            case LIST, MAP -> {
                for (int i = 0; i < count; i++) {
                    int length = source.getArrayLength(from + i);
                    int offset = target.getChild(0).getElementsAppended();
                    copyChildren(type, source, source.getArrayOffset(from + i), target, offset, length);
                    target.getChild(0).addElementsAppended(length);
                    target.putArray(to + i, offset, length);
                }
            }
            case VOID -> target.putNulls(to, count);
        }
    }

    private static void copyChildren(
            Type type, WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        for (int child = 0; child < type.children().size(); child++) {
            copy(type.children().get(child).type(), source.getChild(child), from, target.getChild(child), to, count);
        }
    }

    private static void copyInts(
            WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        for (int i = 0; i < count; i++) {
            target.putInt(to + i, source.getInt(from + i));
        }
    }

    private static void copyLongs(
            WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        for (int i = 0; i < count; i++) {
            target.putLong(to + i, source.getLong(from + i));
        }
    }

    /** Avoids {@code getUTF8String}: on Spark 4, each string that it makes costs four volatile writes. */
    private static void copyBytes(
            WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        if (source.hasDictionary()) {
            for (int i = 0; i < count; i++) {
                target.putByteArray(to + i, source.getBinary(from + i));
            }
            return;
        }
        byte[] bytes = source.arrayData().getByteBuffer(0, 0).array();
        for (int i = 0; i < count; i++) {
            target.putByteArray(to + i, bytes, source.getArrayOffset(from + i), source.getArrayLength(from + i));
        }
    }
}
