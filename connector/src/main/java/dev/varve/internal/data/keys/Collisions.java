package dev.varve.internal.data.keys;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.writing.RowKeys;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.ValueCover;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.spark.catalyst.RowSorter;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.mutable.MutableBoolean;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a group that have the same key. It sorts the keys, so it spills to disk if they are many. */
public final class Collisions implements AutoCloseable {
    /** More keys than this are summarised by ranges when they are used to skip other rows. */
    private static final int MAX_LISTED_KEYS = 1 << 16;

    /**
     * One row.
     *
     * @param source its index among the group's incoming rows, or among its stored rows
     * @param insertTime for a stored row, Spark's form of its value in the {@link KeyColumns#keptInsertTime} column
     */
    public record Row(int source, int position, @Nullable Object insertTime) {}

    /**
     * An incoming row that cannot be inserted.
     *
     * @param stored the stored row with its key; absent if another incoming row has that key and wins
     * @param storedWins whether the stored row has the greater value in the sequence column
     */
    public record Collision(
            List<Value> key, Row incoming, @Nullable Row stored, boolean storedWins) {}

    private final KeyColumns key;
    private final ReadContext context;
    private final List<Field> compared;
    private final List<Field> insertTime;
    private final boolean alreadyStored;
    private final RowSorter sorter;

    /** @param alreadyStored whether the incoming rows are a table's own. Their ids then say which came later. */
    public Collisions(KeyColumns key, ReadContext context, boolean alreadyStored) {
        this.key = key;
        this.context = context;
        this.alreadyStored = alreadyStored;
        compared = Stream.concat(key.fields().stream(), key.sequence().stream()).toList();
        insertTime = key.keptInsertTime().stream().toList();
        // The sort key is the compared columns and the order of arrival. The row is the key, where the row is, and its
        // insert time.
        sorter = new RowSorter(
                Stream.concat(
                                compared.stream().map(field -> SparkTypes.stored(field.type())),
                                Stream.of(DataTypes.LongType))
                        .toList(),
                SparkTypes.stored(key.fields())
                        .add("stored", DataTypes.BooleanType)
                        .add("source", DataTypes.IntegerType)
                        .add("position", DataTypes.IntegerType)
                        .add("insertTime", insertTimeType(key)));
    }

    /** The first key that occurs twice in a group, spelled out. The list is empty if there is none. */
    public static List<String> first(KeyColumns key, ReadContext context, KeyGroup group) {
        List<String> found = new ArrayList<>();
        try (Collisions collisions = new Collisions(key, context, false)) {
            collisions.forEach(group, collision -> !found.add(key.describe(collision.key())));
        }
        return found;
    }

    /** Whether an incoming row of a group has the key of a stored one. */
    public static boolean anyWithStored(KeyColumns key, ReadContext context, KeyGroup group) {
        MutableBoolean found = new MutableBoolean();
        try (Collisions collisions = new Collisions(key, context, false)) {
            collisions.forEach(group, collision -> {
                found.setValue(collision.stored() != null);
                return found.isFalse();
            });
        }
        return found.isTrue();
    }

    static DataType insertTimeType(KeyColumns key) {
        return key.keptInsertTime()
                .map(field -> SparkTypes.stored(field.type()))
                .orElse(DataTypes.LongType);
    }

    /** Passes on each collision, for as long as {@code wantsMore} returns true. */
    public void forEach(KeyGroup group, Predicate<Collision> wantsMore) {
        load(group);
        Function<InternalRow, List<Value>> keyOf = key.reader(key.fields());
        int width = key.fields().size();
        DataType timeType = insertTimeType(key);
        SameKey run = null;
        // The rows of one key arrive from the worst to the best.
        for (Iterator<InternalRow> rows = sorter.sorted(); rows.hasNext(); ) {
            InternalRow row = rows.next();
            List<Value> rowKey = keyOf.apply(row);
            if (run == null || Value.compareKeys(run.key, rowKey) != 0) {
                if (run != null && !run.end(wantsMore)) {
                    return;
                }
                run = new SameKey(rowKey);
            }
            if (!run.add(
                    new Row(row.getInt(width + 1), row.getInt(width + 2), row.get(width + 3, timeType)),
                    row.getBoolean(width),
                    wantsMore)) {
                return;
            }
        }
        if (run != null) {
            run.end(wantsMore);
        }
    }

    @Override
    public void close() {
        sorter.close();
    }

    /** Reads one side, and then only those rows of the other side that may have one of its keys. */
    private void load(KeyGroup group) {
        boolean storedFirst = KeyedRows.areDistinct(group.incoming()) && rows(group.stored()) < rows(group.incoming());
        List<KeyedRows> first = storedFirst ? group.stored() : group.incoming();
        List<KeyedRows> second = storedFirst ? group.incoming() : group.stored();
        List<ValueCover> covers = key.fields().stream()
                .filter(unused -> !second.isEmpty())
                .map(unused -> new ValueCover(MAX_LISTED_KEYS))
                .toList();
        add(first, storedFirst, storedFirst ? key.within(KeyedRows.boundsOf(second)) : Filter.all(), covers);

        Filter seen = Filter.and(IntStream.range(0, covers.size())
                .mapToObj(i -> covers.get(i).filter(key.fields().get(i).id()))
                .toList());
        add(second, !storedFirst, seen, List.of());
    }

    private void add(List<KeyedRows> sources, boolean stored, Filter filter, List<ValueCover> covers) {
        List<Field> extra = stored ? insertTime : alreadyStored ? List.of(MetadataField.ROW_ID.field()) : List.of();
        List<Field> rowFields = ListUtils.union(compared, extra);
        UnaryOperator<InternalRow> comparedOf = RowKeys.selecting(compared, rowFields);
        UnaryOperator<InternalRow> keyCells = RowKeys.selecting(key.fields(), rowFields);
        Function<InternalRow, List<Value>> keyOf = key.reader(rowFields);
        DataType timeType = insertTimeType(key);
        long direction = key.key().onDuplicate() == UniqueKey.OnDuplicate.IGNORE ? -1 : 1;
        for (int i = 0; i < sources.size(); i++) {
            int source = i;
            sources.get(i).visit(context, rowFields, filter, (row, position) -> {
                if (!covers.isEmpty()) {
                    List<Value> rowKey = keyOf.apply(row);
                    for (int column = 0; column < covers.size(); column++) {
                        covers.get(column).add(rowKey.get(column));
                    }
                }
                long arrival = stored
                        ? Long.MIN_VALUE
                        : direction
                                * (alreadyStored
                                        ? row.getLong(compared.size())
                                        : (long) source << Integer.SIZE | position);
                Object time = stored && !extra.isEmpty() ? row.get(compared.size(), timeType) : null;
                sorter.add(
                        new JoinedRow(comparedOf.apply(row), new GenericInternalRow(new Object[] {arrival})),
                        new JoinedRow(
                                keyCells.apply(row),
                                new GenericInternalRow(new Object[] {stored, source, position, time})));
                return true;
            });
        }
    }

    private static long rows(List<KeyedRows> sources) {
        return sources.stream().mapToLong(KeyedRows::rows).sum();
    }

    /** The rows so far that have one key. The methods return whether more collisions are wanted. */
    private static final class SameKey {
        private final List<Value> key;
        private @Nullable Row best;
        private @Nullable Row stored;
        private boolean storedWins;

        SameKey(List<Value> key) {
            this.key = key;
        }

        boolean add(Row row, boolean isStored, Predicate<Collision> wantsMore) {
            storedWins = isStored;
            if (isStored) {
                stored = row;
                return true;
            }
            Row loser = best;
            best = row;
            return loser == null || wantsMore.test(new Collision(key, loser, null, false));
        }

        boolean end(Predicate<Collision> wantsMore) {
            return best == null || stored == null || wantsMore.test(new Collision(key, best, stored, storedWins));
        }
    }
}
