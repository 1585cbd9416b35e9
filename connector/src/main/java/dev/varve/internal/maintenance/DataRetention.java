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
 * The rows that {@code data-retention} no longer keeps: those whose time is before a cut-off. A NULL time never is.
 *
 * @param column the source of the time partition; else the event time; else the insert time
 * @param micros the cut-off. With a time partition it is where one starts, so that partitions go whole.
 * @param endFieldId the column at which a span ends, if {@code column} is where it begins
 */
public record DataRetention(
        Field column, long micros, @Nullable Integer endFieldId) {

    /** The cut-off at {@code now}; empty if the table keeps its rows for ever. Dates and local times count as UTC. */
    public static Optional<DataRetention> cutoff(TableDefinition definition, Instant now) {
        return TableSettings.of(definition).dataRetention().map(retention -> {
            TableStructure layout = definition.layout();
            TimeColumns clocks = layout.timeColumns();
            Optional<PartitionField> partition = TablePartitionSpace.of(definition)
                    .filter(space -> space.space() instanceof TimeSpace)
                    .map(TablePartitionSpace::field);
            Field column = partition
                    .map(PartitionField::sourceId)
                    .or(() -> Optional.ofNullable(clocks.event()))
                    .or(() -> Optional.ofNullable(clocks.insert()))
                    .map(layout.schema()::field)
                    .orElse(MetadataField.INSERT_TIME.field());
            Instant oldest = now.minus(retention);
            Instant start = partition
                    .map(field -> startOf(field.kind(), oldest))
                    .orElse(column.type().kind() == Type.Kind.DATE ? oldest.truncatedTo(ChronoUnit.DAYS) : oldest);
            return new DataRetention(
                    column, Micros.of(start), Objects.equals(clocks.event(), column.id()) ? clocks.eventEnd() : null);
        });
    }

    /** Passes the rows to drop. A span is kept until it has also ended. */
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
