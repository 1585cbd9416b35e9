package dev.varve.internal.data.parquet;

import java.io.IOException;
import org.apache.parquet.column.Encoding;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;

/**
 * Decodes strings and binary values. The long for a value holds its offset in the vector's bytes, and below that its length. A
 * batch whose pages all use the dictionary keeps the ids, so that a filter can test each entry once.
 */
final class FlatBytes implements FlatValues {
    private final OnHeapColumnVector vector;
    private final int batchRows;
    private PageCursor plain = new PageCursor(new byte[0], 0);
    private ByteDictionary dictionary = new ByteDictionary(plain, 0);
    /** How many rows at the start of the batch are held as ids. */
    private int idRows;

    FlatBytes(OnHeapColumnVector vector, int batchRows) {
        this.vector = vector;
        this.batchRows = batchRows;
    }

    @Override
    public void useDictionary(PageCursor entries, int count) {
        dictionary = new ByteDictionary(entries, count);
    }

    @Override
    public void startPage(PageCursor values, Encoding encoding) throws IOException {
        if (encoding != Encoding.PLAIN) {
            throw new IOException("strings are never stored as " + encoding);
        }
        plain = values;
    }

    /** Copies the values in one piece, together with the lengths that stand between them. */
    @Override
    public void read(long[] target, int count) {
        byte[] bytes = plain.bytes();
        int start = plain.offset();
        long shift = (long) vector.arrayData().getElementsAppended() - start;
        int end = start;
        for (int i = 0; i < count; i++) {
            int length = PageCursor.intAt(bytes, end);
            target[i] = (shift + end + Integer.BYTES) << Integer.SIZE | length;
            end += Integer.BYTES + length;
        }
        vector.arrayData().appendBytes(end - start, bytes, plain.take(end - start));
    }

    @Override
    public void skip(int count, long[] scratch) {
        byte[] bytes = plain.bytes();
        int end = plain.offset();
        for (int i = 0; i < count; i++) {
            end += Integer.BYTES + PageCursor.intAt(bytes, end);
        }
        plain.take(end - plain.offset());
    }

    @Override
    public void put(long[] values, int at, int count) {
        for (int i = 0; i < count; i++) {
            vector.putArray(at + i, (int) (values[i] >>> Integer.SIZE), (int) values[i]);
        }
    }

    @Override
    public void putIds(long[] ids, int at, int count) {
        if (at == idRows) {
            WritableColumnVector held = at == 0 ? vector.reserveDictionaryIds(batchRows) : vector.getDictionaryIds();
            for (int i = 0; i < count; i++) {
                held.putInt(at + i, (int) ids[i]);
            }
            idRows += count;
        } else {
            for (int i = 0; i < count; i++) {
                copyEntry((int) ids[i], at + i);
            }
        }
    }

    @Override
    public void endBatch(int rows) {
        vector.setDictionary(idRows == rows ? dictionary : null);
        for (int row = 0; idRows < rows && row < idRows; row++) {
            copyEntry(vector.getDictionaryIds().getDictId(row), row);
        }
        idRows = 0;
    }

    private void copyEntry(int id, int row) {
        if (!vector.isNullAt(row)) {
            dictionary.copy(id, vector, row);
        }
    }
}
