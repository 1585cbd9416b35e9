package dev.varve.internal.data.fragments;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Reads several sources one after another. Only one source is open at a time. */
public final class ConcatenatedBatches implements Batches {
    private final Iterator<? extends Batches> sources;
    private @Nullable Batches current;

    /** Each source is taken from the iterator only when the one before it is exhausted. */
    public ConcatenatedBatches(Iterator<? extends Batches> sources) {
        this.sources = sources;
    }

    public static Batches of(ReadContext context, List<Split> splits, List<Field> fields, ReadCounts counts) {
        return new ConcatenatedBatches(splits.stream()
                .map(split -> new SplitReader(context, split, fields, counts, SplitReader.Steering.NONE))
                .iterator());
    }

    @Override
    public boolean next() {
        while (current == null || !current.next()) {
            close();
            if (!sources.hasNext()) {
                return false;
            }
            current = sources.next();
        }
        return true;
    }

    @Override
    public ColumnarBatch batch() {
        return requireNonNull(current).batch();
    }

    @Override
    public long heldBytes() {
        return current == null ? 0 : current.heldBytes();
    }

    @Override
    public void close() {
        if (current != null) {
            current.close();
            current = null;
        }
    }
}
