package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.config.OptionUse;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.spark.selection.Selection;
import dev.varve.internal.spark.systemtables.PartitionColumns;
import dev.varve.internal.spark.write.WholePartitions;
import dev.varve.internal.spark.write.WriteOptions;
import dev.varve.internal.table.RefErrors;
import dev.varve.internal.table.TableState;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.SupportsAtomicPartitionManagement;
import org.apache.spark.sql.types.StructType;

/**
 * Spark's statements about partitions. A partition exists for as long as it has rows, so dropping and truncating it are
 * the same delete, and it cannot be added or renamed.
 */
public interface PartitionStatements extends SupportsAtomicPartitionManagement {
    NamedTable named();

    @Override
    default StructType partitionSchema() {
        return partitionColumns().schema();
    }

    @Override
    default InternalRow[] listPartitionIdentifiers(String[] names, InternalRow values) {
        SparkSession spark = SparkSession.active();
        Selection selection = named().refreshed().forRead(spark, Map.of());
        selection.options().requireSuitedTo(OptionUse.SYSTEM_TABLE);
        PartitionColumns columns = partitionColumns();
        List<PartitionField> fields = columns.named(names);
        return new WholePartitions(spark, selection.table(), spec())
                .list(fields, columns.values(fields, values)).stream()
                        .map(columns::row)
                        .toArray(InternalRow[]::new);
    }

    @Override
    default boolean dropPartitions(InternalRow[] partitions) {
        SparkSession spark = SparkSession.active();
        Selection selection = named().refreshed().forStatement(spark, OptionUse.UPDATE_OR_DELETE, Map.of());
        if (!selection.rows().isAll()) {
            throw refusal("empty", "the options of that name select only some of its rows", "Use DELETE.");
        }
        PartitionColumns columns = partitionColumns();
        return new WholePartitions(spark, selection.table(), spec())
                .delete(
                        Arrays.stream(partitions)
                                .map(row -> columns.values(spec().fields(), row))
                                .toList(),
                        new WriteOptions(selection.options())
                                .commitContext(spark, selection.table().ref()));
    }

    @Override
    default boolean truncatePartitions(InternalRow[] partitions) {
        return dropPartitions(partitions);
    }

    @Override
    default boolean truncatePartition(InternalRow partition) {
        return dropPartition(partition);
    }

    @Override
    default boolean purgePartitions(InternalRow[] partitions) {
        throw refusal(
                "purge",
                "earlier versions of the table would still hold its rows",
                "Drop the partition without PURGE. To erase its rows from the history too, call purge afterwards.");
    }

    @Override
    default boolean purgePartition(InternalRow partition) {
        return purgePartitions(new InternalRow[] {partition});
    }

    @Override
    default void createPartitions(InternalRow[] partitions, Map<String, String>[] properties) {
        throw refusal(
                "add",
                "a partition appears when it gets its first row",
                "Insert rows, or call add_files for files that exist.");
    }

    @Override
    default boolean renamePartition(InternalRow from, InternalRow to) {
        throw refusal("rename", "its name comes from the values in its rows", "Change those values with UPDATE.");
    }

    @Override
    default void replacePartitionMetadata(InternalRow partition, Map<String, String> properties) {
        throw refusal("set properties on", "partitions have none", "Set them on the table.");
    }

    @Override
    default Map<String, String> loadPartitionMetadata(InternalRow partition) {
        return Map.of();
    }

    /** The partitioning with which Spark resolved the statement, even if another commit has changed it since. */
    private PartitionSpec spec() {
        return named().state().structure().spec();
    }

    private PartitionColumns partitionColumns() {
        TableState table = named().state();
        if (!table.version().fits(table.snapshot())) {
            throw RefErrors.outdated(table.store(), table.ref());
        }
        return new PartitionColumns(table.structure());
    }

    private VarveException refusal(String action, String reason, String remedy) {
        return VarveException.of(
                "VARVE_UNSUPPORTED_STATEMENT",
                "Cannot " + action + " a partition of " + name() + ": " + reason + ".",
                remedy);
    }
}
