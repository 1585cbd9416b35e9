package dev.varve.internal.scan;

import dev.varve.VarveException;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.Filter.Compare.Op;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Micros;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import org.jspecify.annotations.Nullable;

/** Turns ranges of time into filters. An absent end leaves a range open on that side. */
public final class TimeFilters {
    private TimeFilters() {}

    /**
     * A filter for the events from {@code fromMicros} up to but not including {@code toMicros}. An event that has an
     * end matches if it overlaps the range.
     */
    public static Filter eventTime(TableStructure structure, @Nullable Long fromMicros, @Nullable Long toMicros) {
        if (fromMicros == null && toMicros == null) {
            return Filter.all();
        }
        TimeColumns columns = structure.timeColumns();
        if (columns.event() == null) {
            throw VarveException.of(
                    "VARVE_NO_EVENT_TIME",
                    "Cannot select rows by event time: the table has no event-time column.",
                    "Filter with WHERE, or create the table with the property 'event-time-column'.");
        }
        Field begin = structure.schema().field(columns.event());
        Field end = columns.eventEnd() == null ? null : structure.schema().field(columns.eventEnd());
        return range("event", begin, end, fromMicros, toMicros);
    }

    /** The rows that arrived from {@code fromMicros} up to but not including {@code toMicros}. */
    public static Filter insertTime(TableStructure structure, @Nullable Long fromMicros, @Nullable Long toMicros) {
        Integer declared = structure.timeColumns().insert();
        Field field = declared == null
                ? MetadataField.INSERT_TIME.field()
                : structure.schema().field(declared);
        return range("insert", field, null, fromMicros, toMicros);
    }

    /** The rows whose value of a time column lies in a range. */
    public static Filter between(Field column, TimeRange times) {
        return between(column, times.min(), times.max() + 1);
    }

    /** The rows whose value of a time column is from {@code fromMicros} up to but not including {@code toMicros}. */
    public static Filter between(Field column, @Nullable Long fromMicros, @Nullable Long toMicros) {
        return Filter.and(
                fromMicros == null ? Filter.all() : compare(column, Op.GE, fromMicros),
                toMicros == null ? Filter.all() : compare(column, Op.LT, toMicros));
    }

    /** The rows of the time partitions from {@code firstOrdinal} to {@code lastOrdinal} inclusive. */
    public static Filter partitions(PartitionField timeField, Type sourceType, int firstOrdinal, int lastOrdinal) {
        TimePartitions partitions = new TimePartitions(timeField.kind(), sourceType);
        return Filter.and(
                new Filter.Compare(timeField.sourceId(), Op.GE, Value.of(partitions.first(firstOrdinal))),
                new Filter.Compare(timeField.sourceId(), Op.LE, Value.of(partitions.last(lastOrdinal))));
    }

    private static Filter range(
            String timeKind, Field begin, @Nullable Field end, @Nullable Long from, @Nullable Long to) {
        if (from != null && to != null && from >= to) {
            if (from > to) {
                throw VarveException.of(
                        "VARVE_INVALID_TIME_RANGE",
                        "The %s-time range starts at %s, after its end at %s."
                                .formatted(timeKind, Micros.instant(from), Micros.instant(to)),
                        "Swap %sTimeFrom and %sTimeTo.".formatted(timeKind, timeKind));
            }
            return Filter.none();
        }
        Filter before = to == null ? Filter.all() : compare(begin, Op.LT, to);
        if (from == null) {
            return before;
        } else if (end == null) {
            return Filter.and(compare(begin, Op.GE, from), before);
        }
        return Filter.and(
                to == null ? new Filter.IsNull(begin.id(), true) : before,
                Filter.or(compare(begin, Op.GE, from), compare(end, Op.GE, from)));
    }

    private static Filter compare(Field field, Op op, long micros) {
        return new Filter.Compare(field.id(), op, Value.of(TimePartitions.atOrAfter(field.type(), micros)));
    }
}
