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
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Copies live rows, with all their lineage, into new fragments. */
record CompactionTask(ScanTask scan, boolean repartitions, long fragmentRows) implements RewriteTask {
    @Override
    public Output run(ReadContext reading, WriteContext writing, StartedFiles outputs) throws IOException {
        List<MetadataField> lineage = Stream.concat(
                        writing.identityColumns().stream(), Stream.of(MetadataField.UPDATED_AT_VERSION))
                .toList();
        List<Field> columns = Stream.concat(
                        writing.columns().stream(), lineage.stream().map(MetadataField::field))
                .toList();
        // The writers read keys with the untyped getter, which a row of a batch does not support for every type. So
        // each row is converted to an UnsafeRow.
        UnsafeProjection toUnsafeRow = UnsafeProjection.create(SparkTypes.stored(columns));
        List<NewFragment> added = new ArrayList<>();
        RowSink sink = repartitions
                ? new SortingWriter(writing, outputs, lineage)
                : new FragmentWriter(writing, outputs, lineage);
        long rows = 0;
        try (Batches batches = TaskReader.open(scan, reading, columns, new ReadCounts())) {
            while (batches.next()) {
                Jobs.stopIfKilled();
                ColumnarBatch batch = batches.batch();
                for (int row = 0; row < batch.numRows(); row++) {
                    sink.write(toUnsafeRow.apply(batch.getRow(row)));
                    if (!repartitions && ++rows % fragmentRows == 0) {
                        added.addAll(sink.finish());
                        sink = new FragmentWriter(writing, outputs, lineage);
                    }
                }
            }
        }
        added.addAll(sink.finish());
        return new Output(added, null, Map.of(), CommitAttempt.paths(added).toList());
    }
}
