package dev.varve.internal.spark.streaming;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.fragments.Batches;
import dev.varve.internal.data.fragments.LookAhead;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.fragments.SplitReader;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.scan.Split;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.roaringbitmap.RoaringBitmap;

/**
 * The changes that one commit made to one fragment.
 *
 * @param time when the version was committed, in microseconds
 * @param movedRows the rows that the whole commit moved between fragments
 */
record FragmentChanges(
        String table,
        long version,
        long time,
        FragmentBeforeAndAfter changed,
        MovedRowIds movedRows,
        EmittedChanges emitted,
        Filter filter)
        implements Serializable {
    /** The changes to {@code toRead}, which are some or all of the commit's fragments. */
    static List<FragmentChanges> of(
            SparkSession spark,
            TableState table,
            CommitChanges commit,
            List<FragmentBeforeAndAfter> toRead,
            EmittedChanges emitted,
            Filter filter) {
        if (toRead.isEmpty()) {
            return List.of();
        }
        MovedRowIds movedRows = MovedRowIds.of(spark, table, commit.fragments());
        EmittedChanges readable =
                commit.replacesRows() && emitted == EmittedChanges.EVERY_CHANGE ? EmittedChanges.INSERTS_ONLY : emitted;
        return toRead.stream()
                .map(changed -> new FragmentChanges(
                        table.name(), commit.version(), commit.time(), changed, movedRows, readable, filter))
                .toList();
    }

    Map<ChangeType, RoaringBitmap> changedPositions(ReadContext context) {
        RoaringBitmap deleted = new RoaringBitmap();
        RoaringBitmap inserted = new RoaringBitmap();
        RoaringBitmap preimages =
                emitted == EmittedChanges.INSERTS_ONLY ? new RoaringBitmap() : changed.updatedPositions(context);
        RoaringBitmap postimages = preimages.clone();
        if (changed.before() != null && emitted != EmittedChanges.INSERTS_ONLY) {
            movedRows.classify(context, changed.before(), changed.removedPositions(context), deleted, preimages);
        }
        if (changed.after() != null) {
            movedRows.classify(context, changed.after(), changed.addedPositions(context), inserted, postimages);
        }
        if (emitted == EmittedChanges.APPENDS && !(deleted.isEmpty() && preimages.isEmpty() && postimages.isEmpty())) {
            throw VarveException.of(
                    "VARVE_STREAM_SAW_CHANGE",
                    "Version " + version + " of " + table
                            + " updated or deleted rows, which a stream of new rows cannot express.",
                    "Read the change feed instead, or set insertsOnly to pass on new rows and ignore the rest.");
        }
        Map<ChangeType, RoaringBitmap> changes = new EnumMap<>(Map.of(ChangeType.INSERT, inserted));
        if (emitted == EmittedChanges.EVERY_CHANGE) {
            changes.putAll(Map.of(
                    ChangeType.DELETE,
                    deleted,
                    ChangeType.UPDATE_PREIMAGE,
                    preimages,
                    ChangeType.UPDATE_POSTIMAGE,
                    postimages));
        }
        changes.values().removeIf(RoaringBitmap::isEmpty);
        return changes;
    }

    Batches read(
            ReadContext context, ChangeType type, RoaringBitmap positions, List<Field> columns, LookAhead lookAhead) {
        // The positions are known to be live, so the deletion files need not be read.
        Fragment fragment = FragmentBeforeAndAfter.withDeletions(
                requireNonNull(
                        type == ChangeType.DELETE || type == ChangeType.UPDATE_PREIMAGE
                                ? changed.before()
                                : changed.after()),
                List.of());
        Split split = new Split(fragment, positions.first(), positions.last() + 1, filter, Filter.all(), Set.of());
        List<Field> stored = columns.stream()
                .filter(column -> !ChangeColumns.ALL.contains(column))
                .toList();
        Batches rows = new SplitReader(
                context, split, stored, lookAhead, (open, passing) -> RoaringBitmap.and(passing, positions));
        Map<Field, ColumnVector> constants = Map.of(
                ChangeColumns.TYPE,
                        constant(
                                ChangeColumns.TYPE,
                                vector -> vector.setUtf8String(UTF8String.fromString(type.label()))),
                ChangeColumns.VERSION, constant(ChangeColumns.VERSION, vector -> vector.setLong(version)),
                ChangeColumns.TIME, constant(ChangeColumns.TIME, vector -> vector.setLong(time)));
        return new Batches() {
            @Override
            public boolean next() {
                return rows.next();
            }

            @Override
            public boolean prepare() {
                return rows.prepare();
            }

            @Override
            public void prefetch() {
                rows.prefetch();
            }

            @Override
            public double preparedBytes() {
                return rows.preparedBytes();
            }

            @Override
            public ColumnarBatch batch() {
                ColumnarBatch read = rows.batch();
                return new ColumnarBatch(
                        columns.stream()
                                .map(column -> constants.containsKey(column)
                                        ? constants.get(column)
                                        : read.column(stored.indexOf(column)))
                                .toArray(ColumnVector[]::new),
                        read.numRows());
            }

            @Override
            public void close() {
                rows.close();
            }
        };
    }

    private static ColumnVector constant(Field field, Consumer<ConstantColumnVector> set) {
        ConstantColumnVector vector = new ConstantColumnVector(1, SparkTypes.stored(field.type()));
        set.accept(vector);
        return vector;
    }
}
