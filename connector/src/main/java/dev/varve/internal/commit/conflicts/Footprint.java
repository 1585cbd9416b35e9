package dev.varve.internal.commit.conflicts;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.RowChange;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows and cells that an operation depends on.
 *
 * @param read what the operation read; absent if no condition selected its rows, as in a compaction
 * @param touchedFragments the fragments whose rows it matched, by id
 * @param keys present if it adds rows to a table with a unique key
 */
public record Footprint(
        @Nullable ReadSet read,
        Map<Long, TouchedFragment> touchedFragments,
        @Nullable KeyCheck keys) {
    public Footprint(@Nullable ReadSet read, Map<Long, TouchedFragment> touchedFragments) {
        this(read, touchedFragments, null);
    }

    /**
     * What the operation does to one fragment.
     *
     * @param copied the matched rows that it writes again with all their columns
     * @param unchanged the matched rows for which it writes no file
     * @param written the columns that it updates in place
     * @param writtenWhole the updated columns that it writes as a data file, which covers every row of the fragment
     */
    record TouchedFragment(
            FragmentPlacement placement,
            RoaringBitmap rows,
            RoaringBitmap copied,
            RoaringBitmap unchanged,
            Set<Integer> written,
            Set<Integer> writtenWhole) {}

    public static Footprint ofStatement(ReadSet read, List<RowChange> changes, List<LiveFragment> removed) {
        Footprint footprint = new Footprint(read, new HashMap<>());
        for (RowChange change : changes) {
            TouchedFragment touched = footprint.touchedFragment(change.target());
            touched.rows.or(change.touched());
            touched.rows.or(change.moved());
            touched.copied.or(change.moved());
            if (change.change().files().isEmpty()) {
                touched.unchanged.or(change.touched());
            }
            change.change().files().valueFiles().forEach(file -> touched.written.addAll(file.fields()));
            change.change().files().data().forEach(file -> touched.writtenWhole.addAll(file.fields()));
        }
        removed.forEach(target ->
                footprint.touchedFragment(target).rows.add(0L, target.fragment().rows()));
        return footprint;
    }

    public static Footprint ofCompaction(List<LiveFragment> inputs) {
        Footprint footprint = new Footprint(null, new HashMap<>());
        for (LiveFragment input : inputs) {
            TouchedFragment touched = footprint.touchedFragment(input);
            touched.rows.add(0L, input.fragment().rows());
            touched.copied.or(touched.rows);
        }
        return footprint;
    }

    /**
     * Whether the result depends on rows that the commit does not change. The snapshot records this, so that concurrent
     * writers can check for conflicts. It includes a row that an upsert matched and left unchanged, because that row
     * kept a source row from being inserted.
     */
    public boolean readUntouchedRows() {
        return read != null
                && (read.dependsOnUntouchedRows()
                        || (read.inserts()
                                && touchedFragments.values().stream()
                                        .anyMatch(touched -> !touched.unchanged.isEmpty())));
    }

    private TouchedFragment touchedFragment(LiveFragment target) {
        return touchedFragments.computeIfAbsent(
                target.fragment().id(),
                id -> new TouchedFragment(
                        target.placement(),
                        new RoaringBitmap(),
                        new RoaringBitmap(),
                        new RoaringBitmap(),
                        new HashSet<>(),
                        new HashSet<>()));
    }
}
