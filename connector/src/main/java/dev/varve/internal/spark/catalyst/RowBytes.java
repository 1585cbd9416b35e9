package dev.varve.internal.spark.catalyst;

import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** Reads a text or a binary value of a binary row without creating an object. The value must not be NULL. */
public final class RowBytes {
    private RowBytes() {}

    /** The row's field holds the value's offset in its high half, and the length in its low half. */
    public static int length(UnsafeRow row, int ordinal) {
        return (int) row.getLong(ordinal);
    }

    /** The target must have room for {@link #length} bytes at the offset. */
    public static void copy(UnsafeRow row, int ordinal, byte[] target, int offset) {
        int length = length(row, ordinal);
        long address = row.getBaseOffset() + (row.getLong(ordinal) >> 32);
        if (row.getBaseObject() instanceof byte[] source) {
            System.arraycopy(source, (int) (address - Platform.BYTE_ARRAY_OFFSET), target, offset, length);
        } else {
            Objects.checkFromIndexSize(offset, length, target.length);
            Platform.copyMemory(
                    row.getBaseObject(), address, target, (long) Platform.BYTE_ARRAY_OFFSET + offset, length);
        }
    }
}
