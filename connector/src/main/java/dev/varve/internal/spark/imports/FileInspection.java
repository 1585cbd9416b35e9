package dev.varve.internal.spark.imports;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.imported.ImportedFile;
import dev.varve.internal.data.writing.OrderCertifier;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.ImportMapping;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.spark.catalyst.CalendarSettings;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Works out the partition, statistics and sort certificate of a file that is to be imported in place. It uses the
 * footer where that is reliable. It decodes only the sort keys, the columns without reliable statistics, the columns
 * whose values need checking, and the partition sources whose bounds span several partitions.
 */
final class FileInspection {
    private final WriteContext context;
    private final TableStructure structure;
    private final ImportedFile file;
    private final ColumnBinding binding;
    private final Map<Integer, ColumnStats> stats = new HashMap<>();
    private final List<StatsCollector> collectors = new ArrayList<>();
    private final OrderCertifier order;
    /**
     * The file's value for each partition field. For a field in {@link #unproved} it is the first row's value, with
     * which {@link #decode} compares the other rows.
     */
    private final Map<PartitionField, Value> partition = new HashMap<>();

    private final List<PartitionField> unproved = new ArrayList<>();

    FileInspection(WriteContext context, ImportedFile file, ColumnBinding binding) {
        this.context = context;
        this.file = file;
        this.binding = binding;
        structure = context.structure();
        order = new OrderCertifier(context);
        context.columns().forEach(column -> readFooterStats(List.of(column)));
        structure
                .spec()
                .fields()
                .forEach(field -> partitionFromFooter(field)
                        .ifPresentOrElse(value -> partition.put(field, value), () -> unproved.add(field)));
    }

    /** The file as a fragment; empty unless all its rows lie in one partition that the table allows. */
    Optional<NewFragment> fragment(String path, long size) {
        if (!decode(path) || structure.spec().fields().stream().anyMatch(this::isUndeclared)) {
            return Optional.empty();
        }
        collectors.forEach(collector -> stats.put(collector.field().id(), collector.stats()));
        stats.replaceAll((id, known) -> known.shortened());
        TimeColumns times = structure.timeColumns();
        FragmentPlacement placement = new FragmentPlacement(
                structure.defaultSpecId(),
                structure.spec().fields().stream().map(partition::get).toList(),
                TimeRange.union(range(times.event()), range(times.eventEnd())),
                range(times.insert()));
        ImportMapping mapping = binding.mapping();
        ImportMapping.Rebase rebase = CalendarSettings.settled(requireNonNull(mapping.rebase()));
        DataFile data = new DataFile(
                path,
                size,
                file.footer().extent(),
                binding.fields(),
                DataFile.INHERITED,
                false,
                new ImportMapping(
                        mapping.names(), mapping.constants(), rebase.equals(ImportMapping.Rebase.NONE) ? null : rebase),
                List.of(),
                false);
        return Optional.of(new NewFragment(
                placement, times.insert() == null, file.footer().rows(), data, order.certificate(), stats));
    }

    private void readFooterStats(List<Field> path) {
        Field field = path.get(path.size() - 1);
        if (field.type().isOrdered()) {
            file.stats(path)
                    .ifPresentOrElse(
                            known -> stats.put(field.id(), known), () -> collectors.add(new StatsCollector(path)));
        } else if (field.type().kind() == Type.Kind.STRUCT) {
            field.type()
                    .children()
                    .forEach(member -> readFooterStats(
                            Stream.concat(path.stream(), Stream.of(member)).toList()));
        }
    }

    private Optional<Value> partitionFromFooter(PartitionField field) {
        ColumnStats known = stats.get(field.sourceId());
        if (known != null && known.values() == 0) {
            return Optional.of(Value.ofNull());
        }
        if (known == null || known.nulls() > 0 || known.lower() == null || known.upper() == null) {
            return Optional.empty();
        }
        Type type = structure.schema().field(field.sourceId()).type();
        Value first = field.apply(type, known.lower());
        boolean one = field.kind().isTime()
                ? first.equals(field.apply(type, known.upper()))
                : known.lower().compareTo(known.upper()) == 0;
        return one ? Optional.of(first) : Optional.empty();
    }

    /**
     * Reads the columns for which the footer is not enough. Returns false as soon as two rows lie in different
     * partitions.
     */
    private boolean decode(String path) {
        Set<Integer> needed = new HashSet<>(binding.columnsToCheck());
        collectors.forEach(collector -> needed.add(collector.column().id()));
        unproved.forEach(field -> needed.add(field.sourceId()));
        List<Integer> keys = structure.sortOrder().fields();
        List<Field> columns = context.columns().stream()
                .filter(column -> needed.contains(column.id()) || keys.contains(column.id()))
                .toList();
        List<Integer> ids = columns.stream().map(Field::id).toList();
        ValueRules rules = new ValueRules(path, columns);
        FileBatches batches = new FileBatches(file, columns);
        while ((order.isHolding() || !needed.isEmpty()) && batches.next()) {
            ColumnarBatch batch = batches.batch();
            collectors.forEach(collector ->
                    collector.see(batch.column(ids.indexOf(collector.column().id())), batch.numRows()));
            for (PartitionField field : unproved) {
                int at = ids.indexOf(field.sourceId());
                if (!staysInPartition(field, columns.get(at).type(), batch.column(at), batch.numRows())) {
                    return false;
                }
            }
            int[] ordinals = keys.stream().mapToInt(ids::indexOf).toArray();
            for (int row = 0; row < batch.numRows(); row++) {
                rules.check(batch.getRow(row));
                if (order.isHolding()) {
                    Value[] key = new Value[ordinals.length];
                    for (int i = 0; i < key.length; i++) {
                        key[i] = SparkValues.of(
                                batch.column(ordinals[i]),
                                row,
                                columns.get(ordinals[i]).type());
                    }
                    order.see(Arrays.asList(key));
                }
            }
        }
        return true;
    }

    private boolean staysInPartition(PartitionField field, Type type, ColumnVector source, int rows) {
        Value first = partition.computeIfAbsent(field, unused -> field.apply(type, SparkValues.of(source, 0, type)));
        return IntStream.range(0, rows)
                .allMatch(row -> first.compareTo(field.apply(type, SparkValues.of(source, row, type))) == 0);
    }

    private boolean isUndeclared(PartitionField field) {
        Set<Value> allowed = context.allowedValues().get(field.sourceId());
        return allowed != null
                && field.kind() == PartitionField.Kind.IDENTITY
                && !allowed.contains(partition.get(field));
    }

    private @Nullable TimeRange range(@Nullable Integer fieldId) {
        return fieldId == null
                ? null
                : TimeRange.of(structure.schema().field(fieldId).type(), stats.get(fieldId));
    }
}
