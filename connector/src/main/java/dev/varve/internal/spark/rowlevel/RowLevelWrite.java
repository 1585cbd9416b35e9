package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.spark.catalyst.statements.RunningWrite;
import dev.varve.internal.spark.catalyst.statements.StatementDescription;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.internal.spark.selection.Selection;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.spark.write.TableReads;
import dev.varve.internal.spark.write.WriteDistribution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;

/** The write of an {@code UPDATE}, {@code DELETE} or {@code MERGE}, as Spark plans it. */
public final class RowLevelWrite implements DeltaWrite, RequiresDistributionAndOrdering {
    private final SparkSession spark;
    private final VarveRowLevelOperation operation;
    private final Selection selection;
    private final StatementDescription statement;

    RowLevelWrite(
            SparkSession spark, VarveRowLevelOperation operation, Selection selection, StatementDescription statement) {
        this.spark = spark;
        this.operation = operation;
        this.selection = selection;
        this.statement = statement;
    }

    /** Clusters by fragment only after a join. Without one, the scan already delivers the rows fragment by fragment. */
    @Override
    public Distribution requiredDistribution() {
        List<org.apache.spark.sql.connector.expressions.Expression> keys = new ArrayList<>();
        if (statement.joins()) {
            keys.add(operation.rowId()[0]);
        }
        if (inserts() && operation.canEvaluateTransforms()) {
            keys.addAll(WriteDistribution.partitions(selection.table().structure()));
        }
        return WriteDistribution.by(keys);
    }

    @Override
    public boolean distributionStrictlyRequired() {
        return false;
    }

    @Override
    public long advisoryPartitionSizeInBytes() {
        return WriteDistribution.taskBytes(
                requiredDistribution(), TableSettings.of(selection.table().definition()));
    }

    @Override
    public org.apache.spark.sql.connector.expressions.SortOrder[] requiredOrdering() {
        return Arrays.stream(operation.rowId())
                .filter(unused -> operation.command() != Command.DELETE)
                .map(ColumnReferences::ascending)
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
        Optional<VarveScan> scan = RunningWrite.targetScans(spark, this)
                .orElseThrow(() -> VarveRowLevelOperation.noRunningStatement(selection.table()))
                .stream()
                .filter(VarveScan.class::isInstance)
                .map(VarveScan.class::cast)
                .reduce((one, another) -> {
                    throw new IllegalStateException("The plan of " + description() + " has two scans of its target");
                });
        return new RowLevelCommit(
                spark,
                operation,
                statement,
                new TargetScan(scan),
                TableReads.of(spark, selection.table(), this),
                selection);
    }
}
