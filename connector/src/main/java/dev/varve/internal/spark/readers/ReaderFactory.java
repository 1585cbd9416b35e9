package dev.varve.internal.spark.readers;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.fragments.Batches;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Opens the tasks of a scan on executors. Output is always columnar. */
public record ReaderFactory(ReadContext context, List<Field> columns) implements PartitionReaderFactory {
    public static ReaderFactory of(SparkSession spark, TableState table, List<Field> columns) {
        return new ReaderFactory(
                TaskContexts.reading(spark, table),
                columns.stream().map(table::typed).toList());
    }

    public ReaderFactory likelyToStopAfter(long rows) {
        return new ReaderFactory(context.likelyToStopAfter(rows), columns);
    }

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
        return true;
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
        throw new UnsupportedOperationException("Varve scans are columnar");
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
        ReadCounts counts = new ReadCounts();
        Batches batches = ((ReadTask) partition).open(context, columns, counts);
        return new PartitionReader<>() {
            @Override
            public boolean next() {
                return batches.next();
            }

            @Override
            public ColumnarBatch get() {
                return DictionaryStrings.within(batches.batch());
            }

            @Override
            public CustomTaskMetric[] currentMetricsValues() {
                return ScanMetrics.ofTask(counts);
            }

            @Override
            public void close() {
                batches.close();
            }
        };
    }
}
