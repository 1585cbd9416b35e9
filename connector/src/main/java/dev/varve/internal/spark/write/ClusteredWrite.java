package dev.varve.internal.spark.write;

import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.spark.catalyst.statements.StreamColumns;
import java.util.List;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.jspecify.annotations.Nullable;

/**
 * A write of new rows. If Spark can evaluate the partition transforms, the write asks it to cluster and sort the rows.
 */
public abstract class ClusteredWrite implements RequiresDistributionAndOrdering {
    private final WriteContext context;
    private final boolean clustered;

    /** If {@code clustered} is false, rows arrive in any order, and each writer sorts the rows that it receives. */
    protected ClusteredWrite(WriteContext context, boolean clustered) {
        this.context = context;
        this.clustered = clustered;
    }

    @Override
    public Distribution requiredDistribution() {
        return WriteDistribution.by(clustered ? WriteDistribution.partitions(context.structure()) : List.of());
    }

    @Override
    public boolean distributionStrictlyRequired() {
        return false;
    }

    @Override
    public long advisoryPartitionSizeInBytes() {
        return WriteDistribution.taskBytes(requiredDistribution(), context.settings());
    }

    @Override
    public SortOrder[] requiredOrdering() {
        return clustered ? WriteDistribution.order(context.structure()) : new SortOrder[0];
    }

    @Override
    public String description() {
        return "Varve write to " + context.tableName();
    }

    protected WriteContext context() {
        return context;
    }

    protected DataWriterFactory writers(@Nullable RowGuard guard, boolean discarding) {
        return new WriterFactory(context, clustered, guard, discarding, null);
    }

    StreamingDataWriterFactory writers(@Nullable RowGuard guard, StreamColumns stream) {
        return new WriterFactory(context, clustered, guard, false, stream);
    }
}
