package dev.varve.internal.data.fragments;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.scan.Split;
import dev.varve.internal.spark.catalyst.CurrentInputFile;
import dev.varve.internal.types.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads one split, segment by segment. For each segment it first chooses the rows, and then decodes the requested
 * columns for only those rows. On remote storage it does so for many segments at once, and in steps; see
 * {@link Batches#prepare}.
 */
public final class SplitReader implements Batches {
    /** Lets the caller skip rows, reverse the order of segments, or stop early. */
    public interface Steering {
        Steering NONE = (fragment, positions) -> positions;

        /** Returns all the rows, from last to first. */
        Steering REVERSE = new Steering() {
            @Override
            public RoaringBitmap choose(OpenFragment fragment, RoaringBitmap positions) {
                return positions;
            }

            @Override
            public boolean backwards() {
                return true;
            }

            @Override
            public boolean reversesRows() {
                return true;
            }
        };

        /** Given the positions of one segment that pass the filters, returns those to read. */
        RoaringBitmap choose(OpenFragment fragment, RoaringBitmap positions);

        /** The stored columns that {@link #choose} reads. */
        default List<Field> columns() {
            return List.of();
        }

        /** Whether to take the segments from last to first. */
        default boolean backwards() {
            return false;
        }

        /** Whether to return the rows of each segment from last to first too. */
        default boolean reversesRows() {
            return false;
        }

        /** Whether the reader can stop, because the caller needs no row from the remaining segments. */
        default boolean satisfied() {
            return false;
        }
    }

    /** What the reader has asked storage for, and so what its next step is. */
    private enum Awaiting {
        NOTHING_YET,
        FOOTERS,
        INDEXES,
        FILTER_PAGES,
        /** The rows are chosen, but their pages have not been asked for. */
        ITS_TURN,
        PAGES
    }

    /** A footer, its indexes and its parsed form take about this many times the bytes that are stored. */
    private static final int HEAP_PER_FOOTER_BYTE = 4;

    private final Split split;
    private final LookAhead lookAhead;
    private final Steering steering;
    private final OpenFragment fragment;
    private final RowSelector selector;
    private final FragmentRows rows;

    /** The same rows, in the order in which they are returned. */
    private final SelectedRows returned;

    /** The fragment's oldest data file, which {@code input_file_name()} reports for all its rows. */
    private final DataFile file;

    private final String fileName;

    /** The candidate positions of each segment that has not been taken up yet, in the order of reading. */
    private final Deque<RoaringBitmap> untaken = new ArrayDeque<>();

    /** The positions of the segments that are being filtered or decoded. */
    private final List<RoaringBitmap> taken = new ArrayList<>();

    private Awaiting awaiting = Awaiting.NOTHING_YET;

    /** The next filter stage. After the selector's stages comes the steering. */
    private int stage;

    private boolean begun;

    public SplitReader(ReadContext context, Split split, List<Field> fields, LookAhead lookAhead, Steering steering) {
        this.split = split;
        this.lookAhead = lookAhead;
        this.steering = steering;
        fragment = new OpenFragment(context, split.fragment(), lookAhead.prefetcher());
        selector = new RowSelector(fragment, split, fields);
        rows = new FragmentRows(fragment, fields);
        returned = steering.reversesRows() ? new ReversedRows(rows, fields, context.budget()) : rows;
        file = split.fragment().files().data().get(0);
        fileName = context.files().paths().resolve(file).toString();
    }

    @Override
    public boolean next() {
        while (!returned.next()) {
            if (awaiting != Awaiting.PAGES) {
                Batches.prepareTogether(List.of(this));
            } else if (!taken.isEmpty()) {
                returned.selectExpected(taken.remove(0));
            } else if (untaken.isEmpty() || steering.satisfied()) {
                begun = true;
                return false;
            } else {
                lookAhead.widen();
                takeSegments();
            }
        }
        begun = true;
        lookAhead.counts().addRows(returned.batch().numRows());
        CurrentInputFile.set(fileName, file.size());
        return true;
    }

    @Override
    public boolean prepare() {
        switch (awaiting) {
            case NOTHING_YET -> expectFooters();
            case FOOTERS -> {
                selector.expectIndexes();
                fragment.ahead().indexes(rows.storedColumns(), Filter.all(), split.start(), split.end());
                awaiting = Awaiting.INDEXES;
            }
            case INDEXES -> {
                findSegments();
                takeSegments();
            }
            case FILTER_PAGES -> applyStage();
            case ITS_TURN, PAGES -> {
                return false;
            }
        }
        return true;
    }

    @Override
    public void prefetch() {
        if (awaiting == Awaiting.ITS_TURN) {
            fragment.ahead().pages(rows.storedColumns(), taken);
            awaiting = Awaiting.PAGES;
        }
    }

    @Override
    public double preparedBytes() {
        if (!fragment.isRemote()) {
            return Double.POSITIVE_INFINITY;
        }
        FragmentFiles files = split.fragment().files();
        return HEAP_PER_FOOTER_BYTE
                        * files.valueFiles()
                                .mapToDouble(each -> each.footer().length())
                                .sum()
                + files.overlays().stream()
                        .mapToDouble(overlay -> overlay.coverage().length())
                        .sum()
                + split.fragment().rows() / (double) Byte.SIZE;
    }

    @Override
    public ColumnarBatch batch() {
        return returned.batch();
    }

    /** The physical position of a row of the current batch. The rows must not be reversed. */
    public int position(int row) {
        return rows.position(row);
    }

    @Override
    public long heldBytes() {
        return fragment.heldBytes() + selector.heldBytes() + returned.heldBytes();
    }

    @Override
    public void close() {
        CurrentInputFile.unset();
        try (fragment) {
            if (begun && !split.required().isNone()) {
                begun = false;
                rows.countPages(split.start(), split.end(), lookAhead.counts());
                lookAhead.counts().addOverlays(fragment.overlaysMerged());
            }
        }
    }

    private void expectFooters() {
        if (split.required().isNone()) {
            awaiting = Awaiting.PAGES;
            return;
        }
        if (fragment.isRemote()) {
            rows.expectFooters();
            selector.expectFooters();
            fragment.ahead().footers(steering.columns());
        }
        awaiting = Awaiting.FOOTERS;
    }

    private void findSegments() {
        RoaringBitmap candidates = selector.candidates(lookAhead.counts());
        for (long start = candidates.nextValue(0); start >= 0; ) {
            int end = rows.segmentEnd((int) start);
            RoaringBitmap segment = RoaringBitmap.and(candidates, RoaringBitmap.bitmapOfRange(start, end));
            if (steering.backwards()) {
                untaken.addFirst(segment);
            } else {
                untaken.addLast(segment);
            }
            start = candidates.nextValue(end);
        }
    }

    /** Takes up one segment of a local fragment, and as many rows of a remote one as the look-ahead allows. */
    private void takeSegments() {
        for (long room = lookAhead.rows(); room > 0 && !untaken.isEmpty(); ) {
            RoaringBitmap segment = untaken.remove();
            int count = segment.getCardinality();
            if (fragment.isRemote() && count > room) {
                RoaringBitmap lower = segment.limit((int) (steering.backwards() ? count - room : room));
                RoaringBitmap upper = RoaringBitmap.andNot(segment, lower);
                untaken.addFirst(steering.backwards() ? lower : upper);
                segment = steering.backwards() ? upper : lower;
            }
            taken.add(segment);
            room = fragment.isRemote() ? room - count : 0;
        }
        stage = 0;
        expectStage();
    }

    private void expectStage() {
        fragment.ahead().pages(stage < selector.stages() ? selector.storedColumns(stage) : steering.columns(), taken);
        awaiting = Awaiting.FILTER_PAGES;
    }

    private void applyStage() {
        if (stage == selector.stages()) {
            taken.replaceAll(positions -> steering.satisfied() ? new RoaringBitmap() : steer(positions));
            awaiting = Awaiting.ITS_TURN;
            return;
        }
        taken.replaceAll(positions -> selector.narrow(stage, positions));
        if (fragment.isRemote()) {
            selector.releaseDecoders();
        }
        stage++;
        expectStage();
    }

    /** The steering sees only rows that surely pass the filters, because a top-N counts them. */
    private RoaringBitmap steer(RoaringBitmap positions) {
        RoaringBitmap undecided = RoaringBitmap.and(positions, selector.undecided());
        return undecided.isEmpty()
                ? steering.choose(fragment, positions)
                : RoaringBitmap.or(undecided, steering.choose(fragment, RoaringBitmap.andNot(positions, undecided)));
    }
}
