package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Reads several sources one after another. It prepares a group of remote sources together, so that their requests run
 * side by side. Only one source is decoded at a time.
 */
public final class ConcatenatedBatches implements Batches {
    private final Iterator<? extends Batches> sources;
    private final LookAhead lookAhead;

    /** The source that is being read, followed by those that were prepared with it. */
    private final Deque<Batches> group = new ArrayDeque<>();

    private double groupBytes;
    private boolean groupPrepared;

    /** A source is taken from the iterator only when its group begins. */
    public ConcatenatedBatches(Iterator<? extends Batches> sources, LookAhead lookAhead) {
        this.sources = sources;
        this.lookAhead = lookAhead;
    }

    public static Batches of(ReadContext context, List<Split> splits, List<Field> fields, ReadCounts counts) {
        return of(context, splits, fields, counts, SplitReader.Steering.NONE);
    }

    static Batches of(
            ReadContext context,
            List<Split> splits,
            List<Field> fields,
            ReadCounts counts,
            SplitReader.Steering steering) {
        LookAhead lookAhead = new LookAhead(context, counts);
        return new ConcatenatedBatches(
                splits.stream()
                        .map(split -> new SplitReader(context, split, fields, lookAhead, steering))
                        .iterator(),
                lookAhead);
    }

    @Override
    public boolean next() {
        while (beginGroupIfNeeded()) {
            if (!groupPrepared) {
                groupPrepared = true;
                Batches.prepareTogether(group);
            }
            if (group.element().next()) {
                return true;
            }
            group.remove().close();
            if (group.isEmpty()) {
                lookAhead.widen();
            }
        }
        return false;
    }

    /** Does nothing if the sources would take more than their share of memory while they wait. */
    @Override
    public boolean prepare() {
        return beginGroupIfNeeded() && lookAhead.fits(groupBytes) && Batches.prepareEach(group);
    }

    @Override
    public void prefetch() {
        group.forEach(Batches::prefetch);
    }

    @Override
    public ColumnarBatch batch() {
        return group.element().batch();
    }

    @Override
    public long heldBytes() {
        return group.isEmpty() ? 0 : group.element().heldBytes();
    }

    /** Closes the last source first. Otherwise each would leave its memory to requests of the next. */
    @Override
    public void close() {
        while (!group.isEmpty()) {
            group.removeLast().close();
        }
    }

    /** Returns false if no source is left. */
    private boolean beginGroupIfNeeded() {
        if (group.isEmpty()) {
            groupBytes = 0;
            groupPrepared = false;
            while (lookAhead.hasRoom(group.size(), groupBytes) && sources.hasNext()) {
                group.add(sources.next());
                groupBytes += group.getLast().preparedBytes();
            }
        }
        return !group.isEmpty();
    }
}
