package dev.varve.internal.data;

import dev.varve.internal.types.Type;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;

/**
 * Measures the parts of some vectors that grow with their values: the bytes of strings, and the elements of lists and
 * maps.
 */
public final class VectorSizes {
    /**
     * A vector never shrinks. If different columns are wide in different batches, the vectors together grow larger than
     * any one batch. They are worth replacing once they have room for this many batches.
     */
    private static final int WASTEFUL_BATCHES = 3;

    private static final class Part {
        final WritableColumnVector vector;
        final long elementBytes;
        long peak;

        Part(WritableColumnVector vector, long elementBytes) {
            this.vector = vector;
            this.elementBytes = elementBytes;
        }
    }

    private final List<Part> parts = new ArrayList<>();
    private long used;
    private long peak;

    /** Adds a vector and its children to those that are measured. */
    public void watch(Type type, WritableColumnVector vector) {
        if (type.isText() || type.kind() == Type.Kind.BINARY) {
            parts.add(new Part(vector.arrayData(), 1));
        } else if (type.kind() == Type.Kind.VARIANT) {
            parts.add(new Part(vector.getChild(0).arrayData(), 1));
            parts.add(new Part(vector.getChild(1).arrayData(), 1));
        } else if (type.kind() == Type.Kind.LIST || type.kind() == Type.Kind.MAP) {
            parts.add(new Part(vector.getChild(0), ReadBudget.minRowBytes(type.children())));
        }
        for (int i = 0; i < type.children().size(); i++) {
            watch(type.children().get(i).type(), vector.getChild(i));
        }
    }

    /** Returns the number of bytes that the parts hold now, and records each part's peak size. */
    public long measure() {
        used = 0;
        peak = 0;
        for (int i = 0; i < parts.size(); i++) {
            Part part = parts.get(i);
            long bytes = part.elementBytes * part.vector.getElementsAppended();
            part.peak = Math.max(part.peak, bytes);
            used += bytes;
            peak += part.peak;
        }
        return used;
    }

    /**
     * The approximate heap that the parts took at the last {@link #measure}. It depends on their peak sizes, because a
     * vector never shrinks.
     */
    public long heldBytes() {
        return ReadBudget.HEAP_PER_BYTE * peak;
    }

    /** Whether, at the last {@link #measure}, the parts were far larger than both the budget and their content. */
    public boolean isWasteful(ReadBudget budget) {
        return peak > WASTEFUL_BATCHES * Math.max(budget.batchBytes(), used);
    }
}
