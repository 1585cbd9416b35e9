package dev.varve.internal.spark.scan;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.fragments.Batches;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.fragments.TaskReader;
import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.spark.readers.ReadTask;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.HasPartitionKey;

/** Presents a {@link ScanTask} to Spark. {@code keyTypes} are the types of the task's group key. */
record ScanPartition(ScanTask task, List<Type> keyTypes) implements ReadTask, HasPartitionKey {
    @Override
    public Batches open(ReadContext context, List<Field> columns, ReadCounts counts) {
        return TaskReader.open(task, context, columns, counts);
    }

    @Override
    public InternalRow partitionKey() {
        return SparkValues.row(task.groupKey(), keyTypes);
    }
}
