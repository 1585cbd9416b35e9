package dev.varve.internal.data.writing;

import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes the rows that one task inserts, updates and deletes. Updates must arrive by fragment and position. */
public final class RowEditor implements AutoCloseable {
    private final ReadContext reading;
    private final UpdatedCells cells;
    private final StartedFiles outputs;
    private final LongFunction<TargetFragment> targets;
    private final NewRows newRows;
    private final List<EditedRows.Updated> updated = new ArrayList<>();
    private final Map<Long, RoaringBitmap> deleted = new HashMap<>();
    private @Nullable FragmentUpdater updater;
    private long inserted;

    /** {@code targets} finds a fragment by its id. */
    public RowEditor(
            ReadContext reading, UpdatedCells cells, StartedFiles outputs, LongFunction<TargetFragment> targets) {
        this.reading = reading;
        this.cells = cells;
        this.outputs = outputs;
        this.targets = targets;
        WriteContext context = outputs.context();
        BitSet placing = PlacementColumns.of(
                context.structure(), context.key(), context.structure().specs());
        newRows = new NewRows(
                context, outputs, !cells.isNarrow() && cells.compared().intersects(placing));
    }

    public void delete(long fragment, int position) {
        deleted.computeIfAbsent(fragment, unused -> new RoaringBitmap()).add(position);
    }

    /** {@code clause} is the number of the row's clause, which matters only in a narrowed plan. */
    public void update(long fragment, int position, int clause, InternalRow row) throws IOException {
        FragmentUpdater current = updater;
        if (current == null || current.fragmentId() != fragment) {
            finishFragment();
            current = new FragmentUpdater(reading, cells, outputs, newRows, targets.apply(fragment));
            updater = current;
        }
        current.update(position, clause, row);
    }

    /** Records that the result depends on these rows, although they stay as they are. */
    public void leaveUnchanged(long fragment, RoaringBitmap positions) {
        updated.add(new EditedRows.Updated(
                new FragmentChange(fragment, FragmentFiles.NONE, Map.of()), positions, new RoaringBitmap(), 0));
    }

    public void insert(InternalRow row) throws IOException {
        newRows.insert(row);
        inserted++;
    }

    public EditedRows finish() throws IOException {
        finishFragment();
        return new EditedRows(newRows.finish(), inserted, updated, writeDeletions());
    }

    @Override
    public void close() {
        if (updater != null) {
            updater.close();
            updater = null;
        }
    }

    /**
     * Writes a deletion file for each fragment with deleted or moved rows. A fragment that is deleted whole needs none.
     */
    private List<EditedRows.Removed> writeDeletions() {
        Map<Long, RoaringBitmap> moved = new HashMap<>();
        updated.stream()
                .filter(each -> !each.moved().isEmpty())
                .forEach(each -> moved.computeIfAbsent(each.change().fragmentId(), unused -> new RoaringBitmap())
                        .or(each.moved()));
        return Stream.concat(deleted.keySet().stream(), moved.keySet().stream())
                .distinct()
                .map(id -> {
                    RoaringBitmap movedRows = moved.getOrDefault(id, new RoaringBitmap());
                    RoaringBitmap removedRows =
                            RoaringBitmap.or(movedRows, deleted.getOrDefault(id, new RoaringBitmap()));
                    removedRows.runOptimize();
                    boolean whole = movedRows.isEmpty()
                            && removedRows.getCardinality()
                                    == targets.apply(id).fragment().liveRows();
                    return new EditedRows.Removed(
                            id, removedRows, movedRows, whole ? null : outputs.deletions(removedRows));
                })
                .toList();
    }

    private void finishFragment() throws IOException {
        if (updater != null) {
            updated.add(updater.finish());
            close();
        }
    }
}
