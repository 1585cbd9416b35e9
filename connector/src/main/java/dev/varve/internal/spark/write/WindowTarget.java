package dev.varve.internal.spark.write;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.table.TableState;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/** The target of a single write that replaces a window, and that gives each partition its own source hash. */
public record WindowTarget(SparkSession spark, TableState table, WriteMode.InWindow mode) implements SupportsWrite {
    @Override
    public String name() {
        return table.name();
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return SparkTypes.declared(table.schema().fields());
    }

    @Override
    public Set<TableCapability> capabilities() {
        return Set.of(TableCapability.BATCH_WRITE);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        return new WriteBuilder() {
            @Override
            public Write build() {
                return new TableWrite(spark, table, true, mode, WriteOptions.INTERNAL, info);
            }
        };
    }
}
