package dev.varve.internal.spark.rowlevel;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import dev.varve.internal.spark.write.RowGuard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One task of an {@code UPDATE}, {@code DELETE} or {@code MERGE}. Updates arrive by fragment and position. */
final class RowLevelWriter implements DeltaWriter<InternalRow> {
    private final RowLevelWriterFactory statement;
    private final StartedFiles outputs;
    private final NewRows newRows;
    private final Consumer<InternalRow> checkInserted;
    private final List<Consumer<InternalRow>> checkUpdated;
    private final List<RowLevelTaskResult.Updated> updated = new ArrayList<>();
    private final Map<Long, RoaringBitmap> deleted = new HashMap<>();
    private @Nullable FragmentUpdater updater;
    private long inserted;

    RowLevelWriter(RowLevelWriterFactory statement) {
        this.statement = statement;
        outputs = StartedFiles.uploadingInBackground(statement.context());
        checkInserted = RowGuard.bind(statement.insertGuards(), statement.context());
        checkUpdated = statement.rules().guards().stream()
                .map(guards -> RowGuard.bind(guards, statement.context()))
                .toList();
        TableStructure structure = statement.context().structure();
        UpdateRules rules = statement.rules();
        newRows = new NewRows(
                statement.context(),
                outputs,
                !rules.isNarrow() && rules.compared().intersects(PlacementColumns.of(structure, structure.specs())));
    }

    @Override
    public void delete(@Nullable InternalRow metadata, InternalRow id) {
        deleted.computeIfAbsent(id.getLong(0), unused -> new RoaringBitmap()).add((int) id.getLong(1));
    }

    @Override
    public void update(InternalRow metadata, InternalRow id, InternalRow row) throws IOException {
        FragmentUpdater current = updater;
        if (current == null || current.fragmentId() != id.getLong(0)) {
            finishFragment();
            current = new FragmentUpdater(statement, outputs, newRows, target(id.getLong(0)));
            updater = current;
        }
        // In a narrowed plan, the metadata starts with the number of the row's clause.
        int clause = statement.rules().isNarrow() ? (int) metadata.getLong(0) : 0;
        checkUpdated.get(clause).accept(row);
        current.update((int) id.getLong(1), clause, row);
    }

    @Override
    public void insert(InternalRow row) throws IOException {
        checkInserted.accept(row);
        newRows.insert(row);
        inserted++;
    }

    @Override
    public WriterCommitMessage commit() throws IOException {
        finishFragment();
        RowLevelTaskResult result = new RowLevelTaskResult(newRows.finish(), inserted, updated, writeDeletions());
        outputs.awaitUploads();
        return new JavaSerialized<>(result);
    }

    /**
     * Writes a deletion file for each fragment with deleted or moved rows. A fragment that is deleted whole needs none.
     */
    private List<RowLevelTaskResult.Removed> writeDeletions() {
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
                                    == target(id).fragment().liveRows();
                    return new RowLevelTaskResult.Removed(
                            id, removedRows, movedRows, whole ? null : outputs.deletions(removedRows));
                })
                .toList();
    }

    private TargetFragment target(long fragmentId) {
        return requireNonNull(statement.targets().value().get().get(fragmentId));
    }

    @Override
    public void abort() {
        outputs.discard();
    }

    @Override
    public void close() {
        if (updater != null) {
            updater.close();
            updater = null;
        }
    }

    private void finishFragment() throws IOException {
        if (updater != null) {
            updated.add(updater.finish());
            close();
        }
    }
}
