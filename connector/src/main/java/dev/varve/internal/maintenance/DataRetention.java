package dev.varve.internal.maintenance;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.table.TablePartitionSpace;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Micros;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import dev.varve.partitioning.TimeSpace;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Describes the rows that {@code data-retention} deletes: those whose time is before a cut-off. A row whose time is
 * NULL is kept.
 *
 * @param column the time column to compare. It is the source of the time partitioning if there is one, else the event
 *     time, else the insert time.
 * @param micros the cut-off. In a table partitioned by time it is rounded down to the start of a partition, so that
 *     only whole partitions are deleted.
 * @param endFieldId the table's column for the end of an event, if it has one and {@code column} is the event time
 */
public record DataRetention(
        Field column, long micros, @Nullable Integer endFieldId) {

    /** The cut-off at {@code now}; empty if the table keeps its rows for ever. Dates and local times count as UTC. */
    public static Optional<DataRetention> cutoff(TableDefinition definition, Instant now) {
        return TableSettings.of(definition).dataRetention().map(retention -> {
            TableStructure structure = definition.structure();
            TimeColumns timeColumns = structure.timeColumns();
            Optional<PartitionField> partition = TablePartitionSpace.of(definition)
                    .filter(space -> space.space() instanceof TimeSpace)
                    .map(TablePartitionSpace::field);
            Field column = partition
                    .map(PartitionField::sourceId)
                    .or(() -> Optional.ofNullable(timeColumns.event()))
                    .or(() -> Optional.ofNullable(timeColumns.insert()))
                    .map(structure.schema()::field)
                    .orElse(MetadataField.INSERT_TIME.field());
            Instant oldest = now.minus(retention);
            Instant start = partition
                    .map(field -> startOf(field.kind(), oldest))
                    .orElse(column.type().kind() == Type.Kind.DATE ? oldest.truncatedTo(ChronoUnit.DAYS) : oldest);
            return new DataRetention(
                    column,
                    Micros.of(start),
                    Objects.equals(timeColumns.event(), column.id()) ? timeColumns.eventEnd() : null);
        });
    }

    /** A filter that matches the rows to delete. If an event has an end, the end must be before the cut-off too. */
    public Filter expired() {
        Filter began = before(column.id());
        return endFieldId == null
                ? began
                : Filter.and(began, Filter.or(new Filter.IsNull(endFieldId, false), before(endFieldId)));
    }

    private Filter before(int fieldId) {
        long stored = column.type().kind() == Type.Kind.DATE ? Math.floorDiv(micros, TimeRange.MICROS_PER_DAY) : micros;
        return new Filter.Compare(fieldId, Filter.Compare.Op.LT, Value.of(stored));
    }

    private static Instant startOf(PartitionField.Kind kind, Instant time) {
        OffsetDateTime day = time.truncatedTo(ChronoUnit.DAYS).atOffset(ZoneOffset.UTC);
        return switch (kind) {
            case YEARS -> day.withDayOfYear(1).toInstant();
            case MONTHS -> day.withDayOfMonth(1).toInstant();
            case HOURS -> time.truncatedTo(ChronoUnit.HOURS);
            default -> day.toInstant();
        };
    }
}
