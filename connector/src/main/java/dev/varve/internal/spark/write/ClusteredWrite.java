package dev.varve.internal.spark.write;

import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.spark.catalyst.statements.StreamColumns;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.jspecify.annotations.Nullable;

/**
 * A write of new rows. If Spark can evaluate the partition transforms, the write asks it to cluster and sort the rows.
 */
public abstract class ClusteredWrite implements RequiresDistributionAndOrdering {
    private final SparkSession spark;
    private final WriteContext context;
    private final List<CheckConstraint> constraints;
    private final boolean clustered;

    /** If {@code clustered} is false, rows arrive in any order, and each writer sorts the rows that it receives. */
    protected ClusteredWrite(
            SparkSession spark, WriteContext context, List<CheckConstraint> constraints, boolean clustered) {
        this.spark = spark;
        this.constraints = constraints;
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
        return clustered ? WriteDistribution.order(context) : new SortOrder[0];
    }

    @Override
    public String description() {
        return "Varve write to " + context.tableName();
    }

    public long targetFragmentSize() {
        return context.settings().targetFragmentSize();
    }

    protected WriteContext context() {
        return context;
    }

    protected DataWriterFactory writers(PhysicalWriteInfo job, @Nullable RowGuard guard, boolean discarding) {
        return new WriterFactory(context, clustered, guards(guard), discarding, null, job.numPartitions());
    }

    StreamingDataWriterFactory writers(PhysicalWriteInfo job, @Nullable RowGuard guard, StreamColumns stream) {
        return new WriterFactory(context, clustered, guards(guard), false, stream, job.numPartitions());
    }

    private List<RowGuard> guards(@Nullable RowGuard ofStatement) {
        return Stream.concat(
                        Stream.ofNullable(ofStatement),
                        constraints.stream()
                                .map(constraint -> RowGuard.of(
                                        spark,
                                        context.tableName(),
                                        context.structure().schema(),
                                        constraint)))
                .toList();
    }
}
