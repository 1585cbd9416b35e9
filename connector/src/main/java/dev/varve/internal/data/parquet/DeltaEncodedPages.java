package dev.varve.internal.data.parquet;

import java.nio.ByteBuffer;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Rewrites a page of delta-encoded integers in the plain encoding, before Spark decodes it. Spark's decoder copies and
 * skips plain values in bulk, which is faster. Its delta decoder also returns wrong values when rows are skipped: after
 * a read of zero values, it returns the page's first value again.
 */
public final class DeltaEncodedPages {
    private static final int VALUES_AT_ONCE = 256;

    private final int valueBytes;
    private final PageBytes plain = new PageBytes();

    /** The column must hold 32-bit or 64-bit integers. */
    public DeltaEncodedPages(ColumnDescriptor column) {
        valueBytes = column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT32
                ? Integer.BYTES
                : Long.BYTES;
    }

    /**
     * Returns the page with plain values. The next call overwrites the result.
     *
     * @param page must end with {@link PageCursor#PADDING} spare bytes
     * @param levelBytes how many leading bytes hold repetition and definition levels, which are copied unchanged
     */
    public ByteBuffer toPlain(byte[] page, int levelBytes) {
        DeltaDecoder deltas = new DeltaDecoder(new PageCursor(page, levelBytes));
        plain.truncate(0);
        plain.add(page, 0, levelBytes);
        long[] values = new long[VALUES_AT_ONCE];
        for (int left = deltas.count(); left > 0; left -= values.length) {
            int count = Math.min(left, values.length);
            deltas.read(values, count);
            for (int i = 0; i < count; i++) {
                plain.add(values[i], valueBytes);
            }
        }
        return ByteBuffer.wrap(plain.array(), 0, plain.size());
    }

    /**
     * How many bytes the levels of a version 1 page take. {@code kinds} is 0, 1 or 2: it counts which of repetition
     * levels and definition levels the column has.
     */
    public static int levelBytes(byte[] page, int kinds) {
        int length = 0;
        for (int i = 0; i < kinds; i++) {
            length += Integer.BYTES + PageCursor.intAt(page, length);
        }
        return length;
    }
}
