package dev.varve.internal.data.writing;

import dev.varve.VarveException;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.parquet.DataFileWriter;
import dev.varve.internal.data.parquet.ParquetOutput;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows that are already grouped by partition. It starts a new fragment when the partition changes or the current
 * fragment is full.
 */
public final class FragmentWriter implements RowSink {
    private static final int MAX_ROWS = 1 << 30;

    private record CurrentFragment(List<Value> partition, DataFileWriter file, OrderCertifier order) {}

    private final WriteContext context;
    private final StartedFiles startedFiles;
    private final List<Field> fields;
    private final Function<InternalRow, List<Value>> partitioner;
    private final List<NewFragment> finished = new ArrayList<>();
    private @Nullable CurrentFragment open;

    /**
     * Each row holds the table's columns, followed by the {@code lineage} fields. A NULL lineage value means that the
     * row has none of its own and inherits the fragment's.
     */
    public FragmentWriter(WriteContext context, StartedFiles startedFiles, List<MetadataField> lineage) {
        this.context = context;
        this.startedFiles = startedFiles;
        fields = Stream.concat(context.columns().stream(), lineage.stream().map(MetadataField::field))
                .toList();
        partitioner = RowKeys.partition(context.structure().spec(), fields);
    }

    @Override
    public void write(InternalRow row) throws IOException {
        CurrentFragment current = fragmentFor(partitioner.apply(row));
        current.order().see(row);
        current.file().write(row);
    }

    /** Writes the rows from {@code from} up to {@code to} of a batch of Varve's own readers. They must be of one partition. */
    public void write(ColumnarBatch batch, int from, int to, List<Value> partition) throws IOException {
        CurrentFragment current = fragmentFor(partition);
        current.order().see(batch, from, to);
        current.file().write(batch, from, to);
    }

    @Override
    public List<NewFragment> finish() throws IOException {
        closeFragment();
        return finished;
    }

    private CurrentFragment fragmentFor(List<Value> partition) throws IOException {
        CurrentFragment current = open;
        if (current == null
                || Value.compareKeys(partition, current.partition()) != 0
                || current.file().bytes() >= context.settings().targetFragmentSize()
                || current.file().rows() >= MAX_ROWS) {
            closeFragment();
            requireDeclaredValues(partition);
            current = new CurrentFragment(
                    partition,
                    startedFiles.parquet(
                            fields, IntStream.range(0, fields.size()).toArray()),
                    new OrderCertifier(context));
            open = current;
        }
        return current;
    }

    private void requireDeclaredValues(List<Value> partition) {
        for (int i = 0; i < partition.size(); i++) {
            PartitionField field = context.structure().spec().fields().get(i);
            Set<Value> allowed = context.allowedValues().get(field.sourceId());
            if (allowed != null
                    && field.kind() == PartitionField.Kind.IDENTITY
                    && !allowed.contains(partition.get(i))) {
                Field column = context.structure().schema().field(field.sourceId());
                throw VarveException.of(
                        "VARVE_UNDECLARED_PARTITION_VALUE",
                        "Cannot write a row with " + column.name() + " = "
                                + SparkValues.text(partition.get(i), column.type()) + " to " + context.tableName()
                                + ": the table does not declare that value.",
                        "Correct the row, or add the value to 'partition-values." + column.name() + "'.");
            }
        }
    }

    private void closeFragment() throws IOException {
        if (open == null) {
            return;
        }
        ParquetOutput.Written written = open.file().finish(false, null);
        Map<Integer, ColumnStats> stats = new HashMap<>(written.stats());
        TimeColumns times = context.structure().timeColumns();
        int insertColumn = times.insert() == null ? MetadataField.INSERT_TIME.id() : times.insert();
        ColumnStats insertTimes = stats.get(insertColumn);
        FragmentPlacement placement = new FragmentPlacement(
                context.structure().defaultSpecId(),
                open.partition(),
                TimeRange.union(range(stats, times.event()), range(stats, times.eventEnd())),
                range(stats, insertColumn));
        // Drop the statistics of hidden columns. A NULL in such a column stands for an inherited value, which the
        // bounds do not include.
        stats.keySet().removeIf(id -> MetadataField.withId(id).isPresent());
        finished.add(new NewFragment(
                placement,
                times.insert() == null && (insertTimes == null || insertTimes.nulls() > 0),
                open.file().rows(),
                written.file(),
                open.order().certificate(),
                stats));
        open = null;
    }

    private @Nullable TimeRange range(Map<Integer, ColumnStats> stats, @Nullable Integer fieldId) {
        return fieldId == null || !stats.containsKey(fieldId)
                ? null
                : TimeRange.of(new Schema(0, fields).field(fieldId).type(), stats.get(fieldId));
    }
}
