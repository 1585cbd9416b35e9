package dev.varve.internal.spark.readers;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.fragments.Batches;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.types.Field;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;

/** One task of a batch scan, a stream or a read of the change feed. */
public interface ReadTask extends InputPartition {
    Batches open(ReadContext context, List<Field> columns, ReadCounts counts);
}
