package dev.varve.internal.data.parquet;

import java.io.IOException;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.jspecify.annotations.Nullable;

/** Decodes integers and floating-point numbers of 32 or 64 bits. The long for a value holds its bits. */
final class FlatNumbers implements FlatValues {
    private final PrimitiveTypeName type;
    private final int valueBytes;
    private final OnHeapColumnVector vector;
    private PageCursor dictionary = new PageCursor(new byte[Long.BYTES], 0);
    private PageCursor plain = dictionary;
    private @Nullable DeltaDecoder deltas;

    FlatNumbers(PrimitiveTypeName type, OnHeapColumnVector vector) {
        this.type = type;
        this.vector = vector;
        valueBytes = type == PrimitiveTypeName.INT32 || type == PrimitiveTypeName.FLOAT ? Integer.BYTES : Long.BYTES;
    }

    @Override
    public void useDictionary(PageCursor entries, int count) {
        dictionary = entries;
    }

    @Override
    public void startPage(PageCursor values, Encoding encoding) throws IOException {
        if (encoding != Encoding.PLAIN && encoding != Encoding.DELTA_BINARY_PACKED) {
            throw new IOException("numbers are never stored as " + encoding);
        }
        plain = values;
        deltas = encoding == Encoding.PLAIN ? null : new DeltaDecoder(values);
    }

    @Override
    public void read(long[] target, int count) {
        if (deltas != null) {
            deltas.read(target, count);
            return;
        }
        byte[] bytes = plain.bytes();
        int start = plain.take(count * valueBytes);
        for (int i = 0; i < count; i++) {
            target[i] = PageCursor.longAt(bytes, start + i * valueBytes);
        }
    }

    @Override
    public void skip(int count, long[] scratch) {
        if (deltas != null) {
            deltas.skip(count, scratch);
        } else {
            plain.take(count * valueBytes);
        }
    }

    @Override
    public void put(long[] values, int at, int count) {
        switch (type) {
            case INT32 -> {
                for (int i = 0; i < count; i++) {
                    vector.putInt(at + i, (int) values[i]);
                }
            }
            case FLOAT -> {
                for (int i = 0; i < count; i++) {
                    vector.putFloat(at + i, Float.intBitsToFloat((int) values[i]));
                }
            }
            case DOUBLE -> {
                for (int i = 0; i < count; i++) {
                    vector.putDouble(at + i, Double.longBitsToDouble(values[i]));
                }
            }
            default -> vector.putLongs(at, count, values, 0);
        }
    }

    @Override
    public void putIds(long[] ids, int at, int count) {
        byte[] bytes = dictionary.bytes();
        int start = dictionary.offset();
        for (int i = 0; i < count; i++) {
            ids[i] = PageCursor.longAt(bytes, start + (int) ids[i] * valueBytes);
        }
        put(ids, at, count);
    }
}
