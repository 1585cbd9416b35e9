package dev.varve.internal.spark.catalyst;

import java.util.BitSet;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.array.ByteArrayMethods;

/**
 * Finds the cells in which two rows differ. It compares bytes, so it also sees differences that SQL's equality may
 * ignore, such as letter case or the sign of a zero.
 */
public final class RowComparer {
    private final int[] ordinals;
    private final boolean[] fixedLength;

    /** Compares column {@code ordinals[i]} of a new row with column {@code i} of a stored one. */
    public RowComparer(StructType newRow, int[] ordinals) {
        this.ordinals = ordinals;
        fixedLength = new boolean[ordinals.length];
        for (int i = 0; i < ordinals.length; i++) {
            fixedLength[i] = UnsafeRow.isFixedLength(newRow.fields()[ordinals[i]].dataType());
        }
    }

    public BitSet changed(UnsafeRow updated, UnsafeRow stored) {
        BitSet changed = new BitSet();
        for (int i = 0; i < ordinals.length; i++) {
            boolean same = (updated.isNullAt(ordinals[i]) || stored.isNullAt(i))
                    ? updated.isNullAt(ordinals[i]) == stored.isNullAt(i)
                    : same(updated, updated.getLong(ordinals[i]), stored, stored.getLong(i), fixedLength[i]);
            changed.set(ordinals[i], !same);
        }
        return changed;
    }

    /**
     * A row has one 64-bit word for each field. The word holds a fixed-length value itself. For any other value, its
     * high half is the offset and its low half is the length.
     */
    private static boolean same(UnsafeRow a, long wordA, UnsafeRow b, long wordB, boolean fixedLength) {
        return fixedLength
                ? wordA == wordB
                : (int) wordA == (int) wordB
                        && ByteArrayMethods.arrayEquals(
                                a.getBaseObject(),
                                a.getBaseOffset() + (wordA >>> Integer.SIZE),
                                b.getBaseObject(),
                                b.getBaseOffset() + (wordB >>> Integer.SIZE),
                                wordA & Integer.MAX_VALUE);
    }
}
