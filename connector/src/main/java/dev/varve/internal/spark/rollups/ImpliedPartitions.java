package dev.varve.internal.spark.rollups;

import dev.varve.VarveException;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.scan.ContentVersions;
import dev.varve.internal.spark.catalyst.Conversions;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.spark.write.WindowContents;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import dev.varve.partitioning.TimeBounds;
import dev.varve.partitioning.TimeKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.spark.sql.SparkSession;

/** Finds the partitions of a roll-up that have or had source rows. */
record ImpliedPartitions(SparkSession spark, TableState source, TableState target, SourceTimeRanges timeRanges) {
    private static final int MAX_PARTITIONS = 100_000;
    /**
     * A fragment whose time range spans more partitions than this probably holds a stray row. Its event times are read,
     * so that the empty partitions in between are not built.
     */
    private static final int MAX_PARTITIONS_OF_RANGE = 10_000;

    /**
     * Returns the partitions in ascending order. They include those that the roll-up has already built, because a
     * rollback of the source leaves no record there of the rows that it removed.
     */
    List<TimeKey> find(List<ContentVersions.Occupied> occupied) {
        SortedSet<TimeKey> keys = new TreeSet<>(Comparator.comparingInt(TimeKey::ordinal));
        WindowContents contents = new WindowContents(target, ScanScope.ALL);
        contents.keys()
                .filter(key ->
                        contents.at(key).flatMap(WindowContents.Partition::hash).isPresent())
                .forEach(key -> add(keys, (TimeKey) key));
        List<Value> fragmentsToRead = new ArrayList<>();
        for (ContentVersions.Occupied range : occupied) {
            if (spansManyPartitions(range.times())) {
                range.fragmentId().ifPresent(id -> fragmentsToRead.add(Value.of(id)));
            } else {
                TimeKey last = timeRanges.key(range.times().max());
                for (TimeKey key = timeRanges.key(range.times().min());
                        key.ordinal() <= last.ordinal();
                        key = key.plus(1)) {
                    add(keys, key);
                }
            }
        }
        if (!fragmentsToRead.isEmpty()) {
            readPartitions(fragmentsToRead).forEach(key -> add(keys, key));
        }
        return List.copyOf(keys);
    }

    private boolean spansManyPartitions(TimeRange times) {
        TimeBounds one = new TimeKey(timeRanges.target().granularity(), 0).bounds();
        return ((double) times.max() - times.min()) / (one.toMicros() - one.fromMicros()) > MAX_PARTITIONS_OF_RANGE;
    }

    /** Reads these source fragments, and returns the roll-up partitions that their rows belong to. */
    private List<TimeKey> readPartitions(List<Value> fragmentIds) {
        SourceTimeRanges serializableRanges = timeRanges;
        Field event = serializableRanges.event();
        Filter rows = Filter.and(
                new Filter.In(MetadataField.FRAGMENT.id(), fragmentIds, false), new Filter.IsNull(event.id(), true));
        return Conversions.internalRows(
                        RollupQuery.rows(spark, source, rows).selectExpr(ColumnReferences.quote(event.name())))
                .map(row -> serializableRanges
                        .key(TimeRange.micros(
                                event.type(), event.type().kind() == Type.Kind.DATE ? row.getInt(0) : row.getLong(0)))
                        .ordinal())
                .distinct()
                .collect()
                .stream()
                .map(ordinal -> new TimeKey(serializableRanges.target().granularity(), ordinal))
                .toList();
    }

    private void add(Set<TimeKey> keys, TimeKey key) {
        TimeKey start = timeRanges.target().start();
        if ((start == null || key.ordinal() >= start.ordinal()) && keys.add(key) && keys.size() > MAX_PARTITIONS) {
            throw VarveException.of(
                    "VARVE_WINDOW_REQUIRED",
                    "The event times of " + source.name() + " span more than " + MAX_PARTITIONS + " partitions of "
                            + target.name() + ".",
                    "Give a window or a lookback, or set 'partition-start' on the target.");
        }
    }
}
