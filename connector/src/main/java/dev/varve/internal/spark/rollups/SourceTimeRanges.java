package dev.varve.internal.spark.rollups;

import dev.varve.VarveException;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.spark.catalyst.Conversions;
import dev.varve.internal.spark.session.WindowFilters;
import dev.varve.internal.table.TablePartitionSpace;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.partitioning.Granularity;
import dev.varve.partitioning.TimeKey;
import dev.varve.partitioning.TimeSpace;
import dev.varve.partitioning.TimeType;
import dev.varve.partitioning.TimeWindow;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;

/**
 * Maps the event times of a source to the partitions of a roll-up. If one column holds instants and the other holds
 * wall-clock times, the session's zone converts between them, as it does in a cast.
 */
record SourceTimeRanges(Field event, TimeSpace target, ZoneId zone) implements Serializable {
    static SourceTimeRanges of(TableState source, TableState target, ZoneId zone) {
        Integer event = source.structure().timeColumns().event();
        if (!(TablePartitionSpace.of(target.version().definition())
                        .map(TablePartitionSpace::space)
                        .orElse(null)
                instanceof TimeSpace times)) {
            throw cannotSlice(
                    source,
                    target,
                    "the target is not partitioned by time",
                    "Partition it by years, months, days, hours or a DATE column.");
        } else if (event == null) {
            throw cannotSlice(
                    source,
                    target,
                    "the source has no event time",
                    "Create the source with a time partition or an 'event-time-column'.");
        }
        Field column = source.schema().field(event);
        Granularity finest = column.type().kind() == Type.Kind.DATE ? Granularity.DAY : Granularity.HOUR;
        if (source.version().properties().containsKey(RollupRecipe.QUERY)
                && WindowFilters.space(source).space() instanceof TimeSpace sourceSpace) {
            finest = sourceSpace.granularity();
        }
        if (times.granularity().compareTo(finest) > 0) {
            throw cannotSlice(
                    source,
                    target,
                    "a row of the source stands for a whole " + unitName(finest) + ", and the target is partitioned by "
                            + unitName(times.granularity()),
                    "Build the target from a finer source.");
        }
        return new SourceTimeRanges(column, times, zone);
    }

    /**
     * The source's event times that lie in a window. For an hour that the clocks skip, the range ends before it starts,
     * and so is empty.
     */
    TimeRange times(TimeWindow window) {
        return new TimeRange(
                toSource(window.bounds().from()), toSource(window.bounds().to()) - 1);
    }

    /** The partition that holds an event time. */
    TimeKey key(long micros) {
        LocalDateTime stored = Conversions.localDateTime(micros);
        return TimeKey.containing(target.granularity(), shift(stored, sourceZone(), targetZone()));
    }

    private long toSource(LocalDateTime bound) {
        return Conversions.micros(shift(bound, targetZone(), sourceZone()));
    }

    private ZoneId sourceZone() {
        return event.type().kind() == Type.Kind.TIMESTAMP ? ZoneOffset.UTC : zone;
    }

    private ZoneId targetZone() {
        return target.type() == TimeType.TIMESTAMP ? ZoneOffset.UTC : zone;
    }

    private static LocalDateTime shift(LocalDateTime time, ZoneId from, ZoneId to) {
        return from.equals(to)
                ? time
                : time.atZone(from).withZoneSameInstant(to).toLocalDateTime();
    }

    private static String unitName(Granularity granularity) {
        return granularity.name().toLowerCase(Locale.ROOT);
    }

    private static VarveException cannotSlice(TableState source, TableState target, String cause, String remedy) {
        return VarveException.of(
                "VARVE_CANNOT_SLICE",
                "Cannot slice " + source.name() + " by the partitions of " + target.name() + ": " + cause + ".",
                remedy);
    }
}
