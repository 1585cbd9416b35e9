package dev.varve.internal.spark.write;

import dev.varve.internal.data.RowCondition;
import dev.varve.internal.data.writing.RowKeys;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.scan.TimeFilters;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Tests whether a row belongs to one of the given partitions of a spec. The row may have been written under any spec.
 */
public record InPartitions(PartitionSpec spec, List<List<Value>> partitions) implements RowCondition {
    @Override
    public Set<Integer> columns() {
        return spec.fields().stream().map(PartitionField::sourceId).collect(Collectors.toSet());
    }

    @Override
    public Predicate<InternalRow> bind(List<Field> fields) {
        Function<InternalRow, List<Value>> partitioner = RowKeys.partition(spec, fields);
        Set<List<Value>> wanted = asSet();
        return row -> wanted.contains(partitioner.apply(row));
    }

    /** Selects the rows of these partitions. Only the fragments of other specs have to be read for that. */
    RemovedRows.Criteria criteria(TableState table) {
        return new RemovedRows.Criteria(
                scope(table),
                filter(table.schema()),
                this,
                fragment -> fragment.placement().specId() == spec.id());
    }

    /** The fragments that may hold rows of these partitions. */
    public ScanScope scope(TableState table) {
        return new PartitionScope(FragmentPruner.of(table, filter(table.schema())), spec.id(), asSet());
    }

    private Set<List<Value>> asSet() {
        Set<List<Value>> set = new TreeSet<>(Value::compareKeys);
        set.addAll(partitions);
        return set;
    }

    /**
     * Returns a filter that all such rows pass. It may pass other rows too, because a filter cannot express a bucket.
     */
    Filter filter(Schema schema) {
        List<Filter> fields = new ArrayList<>();
        for (int i = 0; i < spec.fields().size(); i++) {
            int index = i;
            PartitionField field = spec.fields().get(i);
            Type type = schema.field(field.sourceId()).type();
            if (field.kind() != PartitionField.Kind.BUCKET && type.isOrdered()) {
                fields.add(Filter.or(partitions.stream()
                        .map(partition -> partition.get(index))
                        .distinct()
                        .map(value -> rows(field, type, value))
                        .toList()));
            }
        }
        return partitions.isEmpty() ? Filter.none() : Filter.and(fields);
    }

    private static Filter rows(PartitionField field, Type type, Value value) {
        if (value.isNull()) {
            return new Filter.IsNull(field.sourceId(), false);
        } else if (field.kind().isTime()) {
            int ordinal = (int) ((Value.Int) value).value();
            return TimeFilters.partitions(field, type, ordinal, ordinal);
        }
        return new Filter.In(field.sourceId(), List.of(value), false);
    }
}
