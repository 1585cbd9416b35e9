package dev.varve.internal.data;

import dev.varve.internal.types.Type;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.Decimal;

/** Copies runs of cells, of any type, between column vectors. */
public final class VectorCopy {
    private static final VectorCopy FORWARDS = new VectorCopy(1);
    private static final VectorCopy BACKWARDS = new VectorCopy(-1);

    /** The distance from one cell of the source to the next that is copied. */
    private final int step;

    private VectorCopy(int step) {
        this.step = step;
    }

    /**
     * Copies {@code count} cells. Between two resets of {@code target}, the caller must write its cells in ascending
     * order.
     */
    public static void copy(
            Type type, WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        FORWARDS.copyCells(type, source, from, target, to, count);
    }

    /** Copies the first {@code count} cells to an empty vector, the last cell first. */
    public static void reverse(Type type, WritableColumnVector source, WritableColumnVector target, int count) {
        BACKWARDS.copyCells(type, source, count - 1, target, 0, count);
    }

    private void copyCells(
            Type type, WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        target.reserve(to + count);
        if (source.isAllNull()) {
            target.putNulls(to, count);
        } else if (!source.hasNull()) {
            copyNonNull(type, source, from, target, to, count);
        } else {
            int runStart = 0;
            for (int i = 0; i < count; i++) {
                if (source.isNullAt(from + i * step)) {
                    copyNonNull(type, source, from + runStart * step, target, to + runStart, i - runStart);
                    target.putNull(to + i);
                    runStart = i + 1;
                }
            }
            copyNonNull(type, source, from + runStart * step, target, to + runStart, count - runStart);
        }
    }

    private void copyNonNull(
            Type type, WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        switch (type.kind()) {
            case BOOLEAN -> {
                for (int i = 0; i < count; i++) {
                    target.putBoolean(to + i, source.getBoolean(from + i * step));
                }
            }
            case BYTE -> {
                for (int i = 0; i < count; i++) {
                    target.putByte(to + i, source.getByte(from + i * step));
                }
            }
            case SHORT -> {
                for (int i = 0; i < count; i++) {
                    target.putShort(to + i, source.getShort(from + i * step));
                }
            }
            case FLOAT -> {
                for (int i = 0; i < count; i++) {
                    target.putFloat(to + i, source.getFloat(from + i * step));
                }
            }
            case DOUBLE -> {
                for (int i = 0; i < count; i++) {
                    target.putDouble(to + i, source.getDouble(from + i * step));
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
                    copyCells(
                            Type.of(Type.Kind.BINARY), source.getChild(child), from, target.getChild(child), to, count);
                }
            }
            case STRUCT -> copyChildren(type, source, from, target, to, count);
            case LIST, MAP -> {
                for (int i = 0; i < count; i++) {
                    int length = source.getArrayLength(from + i * step);
                    int offset = target.getChild(0).getElementsAppended();
                    FORWARDS.copyChildren(type, source, source.getArrayOffset(from + i * step), target, offset, length);
                    target.getChild(0).addElementsAppended(length);
                    target.putArray(to + i, offset, length);
                }
            }
            case VOID -> target.putNulls(to, count);
        }
    }

    private void copyChildren(
            Type type, WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        for (int child = 0; child < type.children().size(); child++) {
            copyCells(
                    type.children().get(child).type(), source.getChild(child), from, target.getChild(child), to, count);
        }
    }

    private void copyInts(WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        for (int i = 0; i < count; i++) {
            target.putInt(to + i, source.getInt(from + i * step));
        }
    }

    private void copyLongs(WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        for (int i = 0; i < count; i++) {
            target.putLong(to + i, source.getLong(from + i * step));
        }
    }

    /** Avoids {@code getUTF8String}: on Spark 4, each string that it makes costs four volatile writes. */
    private void copyBytes(WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        if (source.hasDictionary()) {
            for (int i = 0; i < count; i++) {
                target.putByteArray(to + i, source.getBinary(from + i * step));
            }
            return;
        }
        byte[] bytes = VectorBytes.array(source);
        for (int i = 0; i < count; i++) {
            target.putByteArray(
                    to + i, bytes, source.getArrayOffset(from + i * step), source.getArrayLength(from + i * step));
        }
    }
}
