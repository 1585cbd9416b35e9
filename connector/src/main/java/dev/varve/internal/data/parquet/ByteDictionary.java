package dev.varve.internal.data.parquet;

import java.util.Arrays;
import org.apache.spark.sql.execution.vectorized.Dictionary;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;

/** The strings or binary values of a dictionary page, which stay in the page's array. */
final class ByteDictionary implements Dictionary {
    private final byte[] bytes;
    /** Where each entry begins with its length, followed by the end of the last entry. */
    private final int[] starts;

    ByteDictionary(PageCursor entries, int count) {
        bytes = entries.bytes();
        starts = new int[count + 1];
        starts[0] = entries.offset();
        for (int id = 0; id < count; id++) {
            starts[id + 1] = starts[id] + Integer.BYTES + PageCursor.intAt(bytes, starts[id]);
        }
    }

    void copy(int id, WritableColumnVector target, int row) {
        int start = starts[id] + Integer.BYTES;
        target.putByteArray(row, bytes, start, starts[id + 1] - start);
    }

    @Override
    public byte[] decodeToBinary(int id) {
        return Arrays.copyOfRange(bytes, starts[id] + Integer.BYTES, starts[id + 1]);
    }

    @Override
    public int decodeToInt(int id) {
        throw holdsNoNumbers();
    }

    @Override
    public long decodeToLong(int id) {
        throw holdsNoNumbers();
    }

    @Override
    public float decodeToFloat(int id) {
        throw holdsNoNumbers();
    }

    @Override
    public double decodeToDouble(int id) {
        throw holdsNoNumbers();
    }

    private static UnsupportedOperationException holdsNoNumbers() {
        return new UnsupportedOperationException("The dictionary holds no numbers");
    }
}
