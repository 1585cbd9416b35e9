package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.writing.TargetFragment;
import dev.varve.internal.data.writing.UpdatedCells;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import dev.varve.internal.spark.write.RowGuard;
import java.util.List;
import java.util.Map;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;

/**
 * Opens the writers of a statement on executors.
 *
 * @param updateGuards what an updated row must pass: one list for each clause if the plan is narrowed, and otherwise one in all
 * @param insertGuards what inserted rows must pass
 */
record RowLevelWriterFactory(
        WriteContext context,
        ReadContext reading,
        UpdatedCells cells,
        List<List<RowGuard>> updateGuards,
        List<RowGuard> insertGuards,
        Broadcast<JavaSerialized<Map<Long, TargetFragment>>> targets)
        implements DeltaWriterFactory {
    @Override
    public DeltaWriter<InternalRow> createWriter(int partitionId, long taskId) {
        return new RowLevelWriter(this);
    }
}
