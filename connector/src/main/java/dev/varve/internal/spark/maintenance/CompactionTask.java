package dev.varve.internal.spark.maintenance;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.fragments.Batches;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.fragments.TaskReader;
import dev.varve.internal.data.writing.FragmentWriter;
import dev.varve.internal.data.writing.RowSink;
import dev.varve.internal.data.writing.SortingWriter;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.write.CommitAttempt;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Copies live rows, with all their lineage, into new fragments.
 *
 * @param partition the partition of all the rows, or null if they must be sorted into new partitions
 */
record CompactionTask(ScanTask scan, @Nullable List<Value> partition, long fragmentRows) implements RewriteTask {
    @Override
    public Output run(ReadContext reading, WriteContext writing, StartedFiles outputs) throws IOException {
        List<MetadataField> lineage = Stream.concat(
                        writing.identityColumns().stream(), Stream.of(MetadataField.UPDATED_AT_VERSION))
                .toList();
        List<Field> columns = Stream.concat(
                        writing.columns().stream(), lineage.stream().map(MetadataField::field))
                .toList();
        try (Batches batches = TaskReader.open(scan, reading, columns, new ReadCounts())) {
            List<NewFragment> added = partition == null
                    ? sort(batches, columns, new SortingWriter(writing, outputs, lineage))
                    : copy(batches, partition, () -> new FragmentWriter(writing, outputs, lineage));
            return new Output(added, null, Map.of(), CommitAttempt.paths(added).toList());
        }
    }

    private List<NewFragment> copy(Batches batches, List<Value> values, Supplier<FragmentWriter> writers)
            throws IOException {
        List<NewFragment> added = new ArrayList<>();
        FragmentWriter writer = writers.get();
        long room = fragmentRows;
        while (batches.next()) {
            Jobs.stopIfKilled();
            ColumnarBatch batch = batches.batch();
            for (int from = 0; from < batch.numRows(); ) {
                int rows = (int) Math.min(room, (long) batch.numRows() - from);
                writer.write(batch, from, from + rows, values);
                from += rows;
                room -= rows;
                if (room == 0) {
                    added.addAll(writer.finish());
                    writer = writers.get();
                    room = fragmentRows;
                }
            }
        }
        added.addAll(writer.finish());
        return added;
    }

    private static List<NewFragment> sort(Batches batches, List<Field> columns, RowSink sink) throws IOException {
        // The sink reads keys with the untyped getter, which a row of a batch does not support for every type.
        UnsafeProjection toUnsafeRow = UnsafeProjection.create(SparkTypes.stored(columns));
        while (batches.next()) {
            Jobs.stopIfKilled();
            ColumnarBatch batch = batches.batch();
            for (int row = 0; row < batch.numRows(); row++) {
                sink.write(toUnsafeRow.apply(batch.getRow(row)));
            }
        }
        return sink.finish();
    }
}
