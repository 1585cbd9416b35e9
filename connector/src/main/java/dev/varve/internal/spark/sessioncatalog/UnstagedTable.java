package dev.varve.internal.spark.sessioncatalog;

import dev.varve.internal.storage.TableStore;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/**
 * A table of another format that has just been created in Spark's built-in catalog. That catalog cannot stage a table, so
 * this one exists at once, and is dropped again if the statement fails.
 */
record UnstagedTable(TableCatalog catalog, Identifier identifier) implements StagedTable, SupportsWrite {
    @Override
    public String name() {
        return identifier.toString();
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return table().schema();
    }

    @Override
    public Transform[] partitioning() {
        return table().partitioning();
    }

    @Override
    public Set<TableCapability> capabilities() {
        return table().capabilities();
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        return ((SupportsWrite) table()).newWriteBuilder(info);
    }

    @Override
    public void commitStagedChanges() {}

    @Override
    public void abortStagedChanges() {
        catalog.dropTable(identifier);
    }

    private Table table() {
        try {
            return catalog.loadTable(identifier);
        } catch (NoSuchTableException e) {
            throw TableStore.replaced(name());
        }
    }
}
