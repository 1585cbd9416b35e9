package dev.varve.internal.data.writing;

import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.types.MetadataField;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.mutable.MutableInt;
import org.roaringbitmap.RoaringBitmap;

/** Where a compaction has put some rows of one fragment. It finds them by their ids, which a compaction keeps. */
final class RowLocations {
    private interface IdVisitor {
        void visit(int position, long rowId);
    }

    private static final long NOT_FOUND = -1;

    private final int[] oldPositions;

    /** For each old position, the index of an output in the high 32 bits, and the position in that output in the low 32. */
    private final long[] locations;

    /** Fails unless the outputs hold every one of the rows. */
    RowLocations(ReadContext context, OpenFragment source, RoaringBitmap positions, List<Fragment> outputs) {
        oldPositions = positions.toArray();
        long[] ids = new long[oldPositions.length];
        MutableInt read = new MutableInt();
        readIds(source, positions, (position, id) -> ids[read.getAndIncrement()] = id);
        long[] sortedIds = Arrays.stream(ids).sorted().toArray();

        long[] bySortedId = new long[ids.length];
        Arrays.fill(bySortedId, NOT_FOUND);
        MutableInt missing = new MutableInt(ids.length);
        for (int i = 0; i < outputs.size() && missing.intValue() > 0; i++) {
            long output = (long) i << Integer.SIZE;
            try (OpenFragment open = new OpenFragment(context, outputs.get(i))) {
                readIds(open, open.live(), (position, id) -> {
                    int at = Arrays.binarySearch(sortedIds, id);
                    if (at >= 0) {
                        bySortedId[at] = output | position;
                        missing.decrement();
                    }
                });
            }
        }
        if (missing.intValue() != 0) {
            throw new IllegalStateException("A compaction does not hold each row of fragment "
                    + source.fragment().id() + " once");
        }

        locations = ids;
        Arrays.setAll(locations, i -> bySortedId[Arrays.binarySearch(sortedIds, ids[i])]);
    }

    static int output(long location) {
        return (int) (location >>> Integer.SIZE);
    }

    static int position(long location) {
        return (int) location;
    }

    /** Locations sort by output, and then by position. */
    long of(int oldPosition) {
        return locations[Arrays.binarySearch(oldPositions, oldPosition)];
    }

    /** The new positions of some rows, by the index of their output. */
    Map<Integer, RoaringBitmap> of(RoaringBitmap positions) {
        Map<Integer, RoaringBitmap> byOutput = new HashMap<>();
        for (int old : positions) {
            long location = of(old);
            byOutput.computeIfAbsent(output(location), unused -> new RoaringBitmap())
                    .add(position(location));
        }
        byOutput.values().forEach(RoaringBitmap::runOptimize);
        return byOutput;
    }

    private static void readIds(OpenFragment fragment, RoaringBitmap positions, IdVisitor visitor) {
        FragmentRows rows = new FragmentRows(fragment, List.of(MetadataField.ROW_ID.field()));
        rows.select(positions);
        while (rows.next()) {
            for (int row = 0; row < rows.rows(); row++) {
                visitor.visit(rows.position(row), rows.column(0).getLong(row));
            }
        }
    }
}
