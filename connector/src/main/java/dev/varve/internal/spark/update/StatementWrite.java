package dev.varve.internal.spark.update;

import dev.varve.internal.commit.define.TableSettings;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.interop.Names;
import dev.varve.internal.spark.read.VarveScan;
import dev.varve.internal.spark.selection.Selection;
import dev.varve.internal.spark.write.Clustering;
import dev.varve.internal.spark.write.TableReads;
import dev.varve.internal.spark.write.WriteOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/** The write of an {@code UPDATE}, {@code DELETE} or {@code MERGE}, as Spark plans it. */
public final class StatementWrite implements DeltaWrite, RequiresDistributionAndOrdering {
    private final SparkSession spark;
    private final RowOperation operation;
    private final Selection selection;
    private final StatementDescription statement;

    StatementWrite(SparkSession spark, RowOperation operation, Selection selection, StatementDescription statement) {
        this.spark = spark;
        this.operation = operation;
        this.selection = selection;
        this.statement = statement;
    }

    /** Rows come straight from the scan, fragment by fragment, unless a join has scattered them. */
    @Override
    public Distribution requiredDistribution() {
        List<org.apache.spark.sql.connector.expressions.Expression> keys = new ArrayList<>();
        if (statement.joins()) {
            keys.add(operation.rowId()[0]);
        }
        if (inserts() && operation.hasFunctions()) {
            keys.addAll(Clustering.partitions(selection.table().layout()));
        }
        return Clustering.by(keys);
    }

    @Override
    public boolean distributionStrictlyRequired() {
        return false;
    }

    @Override
    public long advisoryPartitionSizeInBytes() {
        return Clustering.taskBytes(
                requiredDistribution(), TableSettings.of(selection.table().definition()));
    }

    @Override
    public org.apache.spark.sql.connector.expressions.SortOrder[] requiredOrdering() {
        return Arrays.stream(operation.rowId())
                .filter(unused -> operation.command() != Command.DELETE)
                .map(Names::ascending)
                .toArray(org.apache.spark.sql.connector.expressions.SortOrder[]::new);
    }

    public boolean inserts() {
        return statement.inserts();
    }

    @Override
    public String description() {
        return operation.description();
    }

    @Override
    public DeltaBatchWrite toBatch() {
        RunningStatement running = RunningStatement.of(spark)
                .filter(found -> found.commandOf(this).isPresent())
                .orElseThrow(() -> RowOperation.unseenStatement(selection.table()));

        Optional<VarveScan> scan = running.optimized()
                .flatMap(node -> node instanceof DataSourceV2ScanRelation relation
                                && relation.relation().table() instanceof RowLevelOperationTable
                                && relation.scan() instanceof VarveScan found
                        ? Stream.of(found)
                        : Stream.empty())
                .reduce((one, another) -> {
                    throw new IllegalStateException("The plan of " + description() + " has two scans of its target");
                });
        return new StatementCommit(
                spark,
                operation,
                statement,
                new TargetScan(scan),
                TableReads.of(spark, selection.table(), this),
                new WriteOptions(selection.options())
                        .commitContext(spark, selection.table().ref()));
    }
}
