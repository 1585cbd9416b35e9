package dev.varve.internal.spark.rollups;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.spark.catalyst.rollups.QueryInputs;
import dev.varve.internal.spark.catalyst.rollups.TimeExpression;
import dev.varve.internal.spark.catalyst.rollups.TimeFlow;
import dev.varve.internal.spark.session.WindowFilters;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.partitioning.TimeKey;
import dev.varve.partitioning.TimeType;
import dev.varve.partitioning.TimeWindow;
import java.util.List;
import java.util.Optional;

/**
 * Decides for which partitions a roll-up's query gives the same rows whether it runs on that partition alone or
 * together with others. A {@link TimeExpression} never decreases, so it is enough to evaluate it on both sides of the
 * partition's start and end.
 */
final class PartitionIndependence {
    private final SourceTimeRanges timeRanges;
    private final List<List<TimeExpression>> groupings;
    /** The value that the query gives the roll-up's partition column. Empty if Varve does not understand the query. */
    private final Optional<TimeExpression> partitionTime;

    PartitionIndependence(QueryInputs query, SourceTimeRanges timeRanges, TableState target) {
        this.timeRanges = timeRanges;
        Optional<TimeFlow> flow = query.timeFlow(timeRanges.event().name());
        groupings = flow.map(TimeFlow::groupings).orElse(List.of());
        Field column = target.schema().field(WindowFilters.space(target).field().sourceId());
        List<String> names = query.resultColumns();
        int position = Rollup.matchesColumnsByName(names, target)
                ? names.stream().map(column.name()::equalsIgnoreCase).toList().indexOf(true)
                : target.schema().fields().indexOf(column);
        partitionTime = flow.filter(unused -> position >= 0 && position < names.size())
                .flatMap(found -> found.results().get(position))
                .flatMap(time -> time.castTo(SparkTypes.stored(column.type()), timeRanges.zone()));
    }

    /**
     * Whether the partition's source rows are never grouped with other rows, and produce only rows of that partition.
     */
    boolean holdsFor(TimeKey key) {
        if (partitionTime.isEmpty()) {
            return false;
        }
        TimeRange times = timeRanges.times(TimeWindow.of(key));
        long unit = timeRanges.event().type().kind() == Type.Kind.DATE ? TimeRange.MICROS_PER_DAY : 1;
        long first = -Math.floorDiv(-times.min(), unit);
        long last = Math.floorDiv(times.max(), unit);
        return first > last
                || (mapsToPartition(key, first)
                        && mapsToPartition(key, last)
                        && groupings.stream()
                                .allMatch(keys -> keys.stream()
                                        .anyMatch(time ->
                                                increasesAfter(time, first - 1) && increasesAfter(time, last))));
    }

    private boolean mapsToPartition(TimeKey key, long eventTime) {
        if (!(partitionTime.orElseThrow().evaluate(internal(eventTime)) instanceof Number stored)) {
            return false;
        }
        long micros = stored.longValue() * (timeRanges.target().type() == TimeType.DATE ? TimeRange.MICROS_PER_DAY : 1);
        return key.bounds().fromMicros() <= micros && micros < key.bounds().toMicros();
    }

    private boolean increasesAfter(TimeExpression time, long eventTime) {
        return time.increases(internal(eventTime), internal(eventTime + 1));
    }

    /** An event time as Spark holds it: days in an int for a date, and otherwise microseconds in a long. */
    private Object internal(long eventTime) {
        return timeRanges.event().type().kind() == Type.Kind.DATE
                ? (Object) Math.toIntExact(eventTime)
                : (Object) eventTime;
    }
}
