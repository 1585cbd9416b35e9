package dev.varve.internal.spark.catalog;

import dev.varve.internal.config.OptionUse;
import dev.varve.internal.config.Options;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import java.util.EnumSet;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Stands for a path that holds no table yet. A streaming write creates the table, and any other use fails. */
public final class AbsentTable implements SupportsRead, SupportsWrite {
    private final TableStore store;
    private final StructType schema;
    private final DeclaredLayout layout;

    AbsentTable(TableStore store, StructType schema, DeclaredLayout layout) {
        this.store = store;
        this.schema = schema;
        this.layout = layout;
    }

    @Override
    public String name() {
        return store.paths().root();
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return schema;
    }

    @Override
    public Set<TableCapability> capabilities() {
        return EnumSet.of(TableCapability.BATCH_READ, TableCapability.STREAMING_WRITE, TableCapability.TRUNCATE);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return table().newScanBuilder(options);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        if (!store.exists()) {
            // Check the options first, so that a refused write does not leave an empty table behind.
            Options.forWrite(info.options().asCaseSensitiveMap())
                    .requireSuitedTo(OptionUse.SINK)
                    .requireNoBranch();
            new NewTable(
                            SparkSession.active(),
                            name(),
                            store,
                            null,
                            new NewTable.Declaration(
                                    SparkTypes.fields(schema.asNullable()),
                                    layout,
                                    DeclaredProperties.ofOptions(info.options().asCaseSensitiveMap())))
                    .commitStagedChanges();
        }
        return table().newWriteBuilder(info);
    }

    private VarveTable table() {
        return new VarveTable(NamedTable.plain(TableState.latest(name(), store)), VarveTable.Route.PATH);
    }
}
