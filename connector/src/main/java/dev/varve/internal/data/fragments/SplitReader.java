package dev.varve.internal.data.fragments;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.scan.Split;
import dev.varve.internal.spark.catalyst.CurrentInputFile;
import dev.varve.internal.types.Field;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads one split, segment by segment. For each segment it first chooses the rows, and then decodes the requested
 * columns for only those rows.
 */
public final class SplitReader implements Batches {
    /** Lets the caller skip rows, reverse the order of segments, or stop early. */
    public interface Steering {
        Steering NONE = (fragment, positions) -> positions;

        /** Given the positions of one segment that pass the filters, returns those to read. */
        RoaringBitmap choose(OpenFragment fragment, RoaringBitmap positions);

        /** Whether to take the segments from last to first. */
        default boolean backwards() {
            return false;
        }

        /** Whether the reader can stop, because the caller needs no row from the remaining segments. */
        default boolean satisfied() {
            return false;
        }
    }

    private final Split split;
    private final List<Field> fields;
    private final ReadCounts counts;
    private final Steering steering;
    private final OpenFragment fragment;
    private final RowSelector selector;
    /** The fragment's oldest data file, which {@code input_file_name()} reports for all its rows. */
    private final DataFile file;

    private final String fileName;
    private final Deque<RoaringBitmap> segments = new ArrayDeque<>();
    private @Nullable FragmentRows rows;

    public SplitReader(ReadContext context, Split split, List<Field> fields, ReadCounts counts, Steering steering) {
        this.split = split;
        this.fields = fields;
        this.counts = counts;
        this.steering = steering;
        fragment = new OpenFragment(context, split.fragment());
        selector = new RowSelector(fragment, split, fields);
        file = split.fragment().files().data().get(0);
        fileName = context.files().paths().resolve(file).toString();
    }

    @Override
    public boolean next() {
        FragmentRows current = rows == null ? start() : rows;
        while (!current.next()) {
            if (segments.isEmpty() || steering.satisfied()) {
                return false;
            }
            RoaringBitmap segment = steering.backwards() ? segments.removeLast() : segments.removeFirst();
            current.select(steering.choose(fragment, selector.narrow(segment)));
        }
        counts.addRows(current.rows());
        CurrentInputFile.set(fileName, file.size());
        return true;
    }

    @Override
    public ColumnarBatch batch() {
        return requireNonNull(rows).batch();
    }

    /** The physical position of a row of the current batch. */
    public int position(int row) {
        return requireNonNull(rows).position(row);
    }

    @Override
    public long heldBytes() {
        return fragment.heldBytes() + selector.heldBytes() + (rows == null ? 0 : rows.heldBytes());
    }

    @Override
    public void close() {
        CurrentInputFile.unset();
        try (fragment) {
            if (rows != null) {
                rows.countPages(split.start(), split.end(), counts);
                counts.addOverlays(fragment.overlaysMerged());
                rows = null;
            }
        }
    }

    private FragmentRows start() {
        FragmentRows started = new FragmentRows(fragment, fields);
        rows = started;
        RoaringBitmap candidates = selector.candidates();
        for (long start = candidates.nextValue(0); start >= 0; ) {
            int end = started.segmentEnd((int) start);
            segments.add(RoaringBitmap.and(candidates, RoaringBitmap.bitmapOfRange(start, end)));
            start = candidates.nextValue(end);
        }
        return started;
    }
}
