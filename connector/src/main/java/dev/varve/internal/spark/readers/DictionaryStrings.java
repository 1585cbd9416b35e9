package dev.varve.internal.spark.readers;

import java.util.Arrays;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Shows Spark a vector of strings that has a dictionary, and returns the same object for all rows with the same entry. Spark's own
 * vector would copy the entry and make a new string for each row, which is most of the cost of reading such a column.
 */
final class DictionaryStrings extends ColumnVector {
    private static final int CACHED_IDS = 2048;

    private final WritableColumnVector vector;
    private final WritableColumnVector ids;
    private final @Nullable UTF8String[] strings;

    private DictionaryStrings(WritableColumnVector vector, int rows) {
        super(vector.dataType());
        this.vector = vector;
        ids = vector.getDictionaryIds();
        strings = new UTF8String[Math.min(CACHED_IDS, rows)];
    }

    /** The same rows, with this class in place of each vector that it serves. */
    static ColumnarBatch within(ColumnarBatch batch) {
        ColumnVector[] columns = new ColumnVector[batch.numCols()];
        Arrays.setAll(
                columns,
                i -> batch.column(i) instanceof WritableColumnVector vector
                                && vector.hasDictionary()
                                && vector.dataType() instanceof StringType
                        ? new DictionaryStrings(vector, batch.numRows())
                        : batch.column(i));
        return new ColumnarBatch(columns, batch.numRows());
    }

    @Override
    public @Nullable UTF8String getUTF8String(int row) {
        if (vector.isNullAt(row)) {
            return null;
        }
        int id = ids.getDictId(row);
        if (id >= strings.length) {
            return vector.getUTF8String(row);
        }
        UTF8String known = strings[id];
        return known != null ? known : remember(id, vector.getBinary(row));
    }

    /** A string that fills its array hands that array out, where a user's function could change it. A spare byte prevents this. */
    private UTF8String remember(int id, byte[] bytes) {
        UTF8String string = UTF8String.fromBytes(Arrays.copyOf(bytes, bytes.length + 1), 0, bytes.length);
        strings[id] = string;
        return string;
    }

    @Override
    public void close() {}

    @Override
    public boolean hasNull() {
        return vector.hasNull();
    }

    @Override
    public int numNulls() {
        return vector.numNulls();
    }

    @Override
    public boolean isNullAt(int row) {
        return vector.isNullAt(row);
    }

    @Override
    public byte[] getBinary(int row) {
        return vector.getBinary(row);
    }

    @Override
    public boolean getBoolean(int row) {
        return vector.getBoolean(row);
    }

    @Override
    public byte getByte(int row) {
        return vector.getByte(row);
    }

    @Override
    public short getShort(int row) {
        return vector.getShort(row);
    }

    @Override
    public int getInt(int row) {
        return vector.getInt(row);
    }

    @Override
    public long getLong(int row) {
        return vector.getLong(row);
    }

    @Override
    public float getFloat(int row) {
        return vector.getFloat(row);
    }

    @Override
    public double getDouble(int row) {
        return vector.getDouble(row);
    }

    @Override
    public ColumnarArray getArray(int row) {
        return vector.getArray(row);
    }

    @Override
    public ColumnarMap getMap(int row) {
        return vector.getMap(row);
    }

    @Override
    public Decimal getDecimal(int row, int precision, int scale) {
        return vector.getDecimal(row, precision, scale);
    }

    @Override
    public ColumnVector getChild(int ordinal) {
        return vector.getChild(ordinal);
    }
}
