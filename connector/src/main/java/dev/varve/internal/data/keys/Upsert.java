package dev.varve.internal.data.keys;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.writing.EditedRows;
import dev.varve.internal.data.writing.RowEditor;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.TargetFragment;
import dev.varve.internal.data.writing.UpdatedCells;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.spark.catalyst.RowSorter;
import dev.varve.internal.types.Field;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.iterators.PeekingIterator;
import org.apache.commons.lang3.function.Failable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes the incoming rows of one group. A row with a new key is inserted. Any other replaces the stored row, or is dropped. */
public final class Upsert {
    /**
     * What became of a group.
     *
     * @param keptFiles the paths of the incoming fragments whose keys are all new, and that can be committed as they are
     * @param repeatedKey the key for which {@code on-duplicate = fail} refuses the write, if there is one
     */
    public record Result(
            EditedRows edits,
            List<String> keptFiles,
            @Nullable String repeatedKey) implements Serializable {}

    private final KeyColumns key;
    private final ReadContext reading;
    private final KeyGroup group;
    private final List<Field> columns;
    private final DataType timeType;

    /** For each incoming source, the positions of the rows that are not inserted. */
    private final List<RoaringBitmap> notInserted;

    /** By index, the positions of the stored rows that win over an incoming one. */
    private final Map<Integer, RoaringBitmap> unchanged = new HashMap<>();

    private @Nullable String repeatedKey;

    public Upsert(KeyColumns key, ReadContext reading, KeyGroup group) {
        this.key = key;
        this.reading = reading;
        this.group = group;
        columns = reading.schema().fields();
        timeType = Collisions.insertTimeType(key);
        notInserted =
                group.incoming().stream().map(unused -> new RoaringBitmap()).toList();
    }

    /** {@code check} sees each replacing row that has been given the stored row's insert time. */
    public Result run(StartedFiles outputs, Consumer<InternalRow> check) throws IOException {
        Map<Long, TargetFragment> targets = group.stored().stream()
                .map(KeyedRows::asTarget)
                .collect(Collectors.toMap(target -> target.fragment().id(), target -> target));
        // A place is the index of a source in the high 32 bits of a long, and a position in the low 32.
        List<DataType> place = List.of(DataTypes.LongType);
        try (RowSorter matches = new RowSorter(
                        place,
                        new StructType()
                                .add("incoming", DataTypes.LongType)
                                .add("stored", DataTypes.LongType)
                                .add("time", timeType));
                RowSorter updates = new RowSorter(
                        place,
                        SparkTypes.stored(columns)
                                .add("stored", DataTypes.LongType)
                                .add("time", timeType));
                RowEditor editor = new RowEditor(
                        reading,
                        UpdatedCells.ofWholeRows(columns.size()),
                        outputs,
                        id -> requireNonNull(targets.get(id)))) {
            if (group.mayRepeatKey()) {
                try (Collisions collisions = new Collisions(key, reading, false)) {
                    collisions.forEach(group, collision -> settle(collision, matches));
                }
            }
            if (repeatedKey != null) {
                return new Result(editor.finish(), List.of(), repeatedKey);
            }

            List<String> keptFiles = insertNewKeys(
                    new PeekingIterator<>(IteratorUtils.transformedIterator(matches.sorted(), this::match)),
                    editor,
                    updates);
            replaceStoredRows(updates.sorted(), editor, check);
            unchanged.forEach((source, positions) -> editor.leaveUnchanged(storedId(source), positions));
            return new Result(editor.finish(), keptFiles, null);
        }
    }

    /** An incoming row that replaces a stored one. */
    private record Match(
            long incoming, long stored, @Nullable Object insertTime) {}

    private Match match(InternalRow row) {
        return new Match(row.getLong(0), row.getLong(1), row.get(2, timeType));
    }

    /** Returns false if the collision fails the write. */
    private boolean settle(Collisions.Collision collision, RowSorter matches) {
        UniqueKey.OnDuplicate action = key.key().onDuplicate();
        if (action == UniqueKey.OnDuplicate.FAIL) {
            repeatedKey = key.describe(collision.key());
            return false;
        }

        Collisions.Row incoming = collision.incoming();
        Collisions.Row stored = collision.stored();
        notInserted.get(incoming.source()).add(incoming.position());
        if (stored != null && (action == UniqueKey.OnDuplicate.IGNORE || collision.storedWins())) {
            unchanged
                    .computeIfAbsent(stored.source(), unused -> new RoaringBitmap())
                    .add(stored.position());
        } else if (stored != null) {
            long from = place(incoming.source(), incoming.position());
            matches.add(row(from), row(from, place(stored.source(), stored.position()), stored.insertTime()));
        }
        return true;
    }

    /** Inserts the rows with new keys, and adds those that replace a stored row to {@code updates}. */
    private List<String> insertNewKeys(PeekingIterator<Match> matches, RowEditor editor, RowSorter updates) {
        List<String> keptFiles = new ArrayList<>();
        for (int i = 0; i < group.incoming().size(); i++) {
            int source = i;
            Fragment fragment = group.incoming().get(i).fragment();
            if (fragment != null && notInserted.get(i).isEmpty()) {
                keptFiles.add(fragment.files().data().get(0).path());
                continue;
            }
            group.incoming().get(i).visit(reading, columns, Filter.all(), (row, position) -> {
                if (!notInserted.get(source).contains(position)) {
                    Failable.run(() -> editor.insert(row));
                } else if (matches.hasNext() && matches.peek().incoming() == place(source, position)) {
                    Match match = matches.next();
                    updates.add(row(match.stored()), new JoinedRow(row, row(match.stored(), match.insertTime())));
                }
                return true;
            });
        }
        return keptFiles;
    }

    private void replaceStoredRows(Iterator<InternalRow> updates, RowEditor editor, Consumer<InternalRow> check)
            throws IOException {
        UnsafeProjection pack = UnsafeProjection.create(SparkTypes.stored(columns));
        int timeColumn = key.keptInsertTime().map(columns::indexOf).orElse(-1);
        while (updates.hasNext()) {
            InternalRow update = updates.next();
            UnsafeRow row = pack.apply(update);
            if (timeColumn >= 0) {
                setTime(row, timeColumn, update.get(columns.size() + 1, timeType));
                check.accept(row);
            }
            long stored = update.getLong(columns.size());
            editor.update(storedId((int) (stored >>> Integer.SIZE)), (int) stored, 0, row);
        }
    }

    private long storedId(int source) {
        return requireNonNull(group.stored().get(source).fragment()).id();
    }

    private static void setTime(UnsafeRow row, int ordinal, @Nullable Object time) {
        row.setNullAt(ordinal);
        if (time instanceof Integer days) {
            row.setInt(ordinal, days);
        } else if (time instanceof Long micros) {
            row.setLong(ordinal, micros);
        }
    }

    private static long place(int source, int position) {
        return (long) source << Integer.SIZE | position;
    }

    private static InternalRow row(@Nullable Object... cells) {
        return new GenericInternalRow(cells);
    }
}
