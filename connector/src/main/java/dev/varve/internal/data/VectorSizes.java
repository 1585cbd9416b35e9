package dev.varve.internal.data;

import dev.varve.internal.types.Type;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;

/** Measures the parts of some vectors that grow with their values: the bytes of texts, and the elements of lists and maps. */
public final class VectorSizes {
    /** Vectors that have grown to this many batches' worth between them, as different columns were wide, are worth replacing. */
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

    public void watch(Type type, WritableColumnVector vector) {
        if (type.isText() || type.kind() == Type.Kind.BINARY) {
            parts.add(new Part(vector.arrayData(), 1));
        } else if (type.kind() == Type.Kind.VARIANT) {
            parts.add(new Part(vector.getChild(0).arrayData(), 1));
            parts.add(new Part(vector.getChild(1).arrayData(), 1));
        } else if (type.kind() == Type.Kind.LIST || type.kind() == Type.Kind.MAP) {
            parts.add(new Part(vector.getChild(0), ReadBudget.leastRowBytes(type.children())));
        }
        for (int i = 0; i < type.children().size(); i++) {
            watch(type.children().get(i).type(), vector.getChild(i));
        }
    }

    /** The bytes that the parts hold now. */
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

    /** About how much heap the parts took when last measured. A vector never shrinks. */
    public long heldBytes() {
        return ReadBudget.HEAP_PER_BYTE * peak;
    }

    /** Whether, when last measured, they kept far more room than the budget and than they used. */
    public boolean isWasteful(ReadBudget budget) {
        return peak > WASTEFUL_BATCHES * Math.max(budget.batchBytes(), used);
    }
}
