package dev.varve.internal.table;

import dev.varve.VarveException;
import dev.varve.internal.config.DeclaredPartitionValues;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.ValueParser;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import dev.varve.partitioning.Granularity;
import dev.varve.partitioning.ListKey;
import dev.varve.partitioning.ListSpace;
import dev.varve.partitioning.PartitionKey;
import dev.varve.partitioning.PartitionSpace;
import dev.varve.partitioning.TimeKey;
import dev.varve.partitioning.TimeSpace;
import dev.varve.partitioning.TimeType;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A table's {@link PartitionSpace}, with the partition field that it is based on. It converts between partition keys
 * and stored partition values.
 */
public final class TablePartitionSpace implements Serializable {
    private static final long serialVersionUID = 1L;

    private final PartitionSpace space;
    private final PartitionField field;
    private final List<DeclaredPartitionValues> declared;

    private TablePartitionSpace(PartitionSpace space, PartitionField field, List<DeclaredPartitionValues> declared) {
        this.space = space;
        this.field = field;
        this.declared = declared;
    }

    /**
     * Builds the space from the first of these that the table has: a time partition field (preferably on the event
     * time), an identity partition with declared values, or an identity partition on a DATE column. The result is empty
     * if it has none. It fails if a property does not fit the partitioning.
     */
    public static Optional<TablePartitionSpace> of(TableDefinition definition) {
        TableStructure structure = definition.structure();
        List<DeclaredPartitionValues> declared = DeclaredPartitionValues.of(definition);
        boolean allowWindow = TableSettings.of(definition).allowWindow();
        String start = definition.properties().get(TableProperties.PARTITION_START);
        Optional<PartitionField> time = timeField(structure, declared.isEmpty());
        if (time.isPresent()) {
            Field column = structure.schema().field(time.get().sourceId());
            TimeType type = TimeType.valueOf(column.type().kind().name());
            TimeSpace space = new TimeSpace(column.name(), type, granularity(time.get()), null, allowWindow);
            return Optional.of(
                    new TablePartitionSpace(start == null ? space : startingAt(space, start), time.get(), declared));
        }
        if (start != null) {
            throw VarveException.of(
                    TableProperties.INVALID,
                    TableProperties.subject(TableProperties.PARTITION_START) + " needs a time partition.",
                    "Partition the table by years, months, days or hours, or unset the property.");
        }
        return declared.stream().findFirst().map(list -> {
            List<String> texts = list.values().stream().map(list::text).toList();
            return new TablePartitionSpace(
                    new ListSpace(list.column().name(), texts, allowWindow), list.field(), declared);
        });
    }

    public PartitionSpace space() {
        return space;
    }

    public PartitionField field() {
        return field;
    }

    /** The partition value of one of the space's keys. A key of another granularity or list is refused. */
    public Value value(PartitionKey key) {
        PartitionKey own = space.key(key.toString());
        return space instanceof ListSpace list
                ? declared.get(0).values().get(list.values().indexOf(own.toString()))
                : Value.of(((TimeKey) own).ordinal());
    }

    /** The key of a partition value of {@link #field}; empty for NULL and for a value that is not declared. */
    public Optional<PartitionKey> key(Value value) {
        if (space instanceof ListSpace list) {
            int index = declared.get(0).values().indexOf(value);
            return index < 0
                    ? Optional.empty()
                    : Optional.of(new ListKey(list.values().get(index)));
        }
        return value instanceof Value.Int ordinal
                ? Optional.of(new TimeKey(granularity(field), Math.toIntExact(ordinal.value())))
                : Optional.empty();
    }

    /** An entry's partition value of {@link #field}; empty if it was written under a spec that lacks the field. */
    public Optional<Value> valueIn(TableStructure structure, FragmentPlacement placement) {
        int index = structure.spec(placement.specId()).fields().indexOf(field);
        return index < 0 ? Optional.empty() : Optional.of(placement.partition().get(index));
    }

    /** By source field id, the only values that a writer may store, for every column that declares them. */
    public Map<Integer, Set<Value>> allowedValues() {
        return declared.stream()
                .collect(Collectors.toUnmodifiableMap(list -> list.column().id(), list -> Set.copyOf(list.values())));
    }

    private static Optional<PartitionField> timeField(TableStructure structure, boolean orPlainDate) {
        return structure.spec().fields().stream()
                .filter(field -> field.kind().isTime() || (orPlainDate && isPlainDate(structure, field)))
                .min(Comparator.comparing(
                                (PartitionField field) -> !field.kind().isTime())
                        .thenComparing(field -> !Objects.equals(
                                field.sourceId(), structure.timeColumns().event())));
    }

    private static boolean isPlainDate(TableStructure structure, PartitionField field) {
        return field.kind() == PartitionField.Kind.IDENTITY
                && structure.schema().field(field.sourceId()).type().kind() == Type.Kind.DATE;
    }

    private static Granularity granularity(PartitionField field) {
        return switch (field.kind()) {
            case YEARS -> Granularity.YEAR;
            case MONTHS -> Granularity.MONTH;
            case DAYS, IDENTITY -> Granularity.DAY;
            case HOURS -> Granularity.HOUR;
            case BUCKET -> throw new IllegalArgumentException("Buckets are not times");
        };
    }

    private static TimeSpace startingAt(TimeSpace space, String start) {
        try {
            return space.startingAt(TimeKey.parse(ValueParser.phrase(start)));
        } catch (VarveException e) {
            throw VarveException.of(
                    TableProperties.INVALID,
                    TableProperties.subject(TableProperties.PARTITION_START) + " is not valid.",
                    Objects.toString(e.getMessage()).replace("[" + e.code() + "] ", ""),
                    e);
        }
    }
}
