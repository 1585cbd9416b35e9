package dev.varve.internal.data;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Reads the cells of a vector of strings or binary values where they are. Only a cell of a dictionary has to be copied. */
public final class VectorBytes {
    private VectorBytes() {}

    /** The array that holds the values of a vector that has no dictionary. */
    public static byte[] array(WritableColumnVector vector) {
        return vector.arrayData().getByteBuffer(0, 0).array();
    }

    public static ByteBuffer of(WritableColumnVector vector, int row) {
        return vector.hasDictionary()
                ? ByteBuffer.wrap(vector.getBinary(row))
                : vector.arrayData().getByteBuffer(vector.getArrayOffset(row), vector.getArrayLength(row));
    }

    /** Whether a cell that is not NULL has exactly these bytes. */
    public static boolean holds(WritableColumnVector vector, int row, byte[] wanted) {
        if (vector.hasDictionary()) {
            return Arrays.equals(vector.getBinary(row), wanted);
        }
        int start = vector.getArrayOffset(row);
        return Arrays.equals(array(vector), start, start + vector.getArrayLength(row), wanted, 0, wanted.length);
    }

    /** Compares two cells that are not NULL, by their unsigned bytes. */
    static int compare(ColumnVector a, int rowA, ColumnVector b, int rowB) {
        if (a instanceof WritableColumnVector left
                && !left.hasDictionary()
                && b instanceof WritableColumnVector right
                && !right.hasDictionary()) {
            int startA = left.getArrayOffset(rowA);
            int startB = right.getArrayOffset(rowB);
            return Arrays.compareUnsigned(
                    array(left),
                    startA,
                    startA + left.getArrayLength(rowA),
                    array(right),
                    startB,
                    startB + right.getArrayLength(rowB));
        }
        return Arrays.compareUnsigned(a.getBinary(rowA), b.getBinary(rowB));
    }
}
