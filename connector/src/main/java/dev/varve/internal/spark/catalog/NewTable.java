package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.CommitResult;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.operations.CreateTable;
import dev.varve.internal.commit.operations.ReplaceTable;
import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.commit.schema.NewDefinition;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.config.OptionUse;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.registry.TableFolders;
import dev.varve.internal.spark.selection.WriteAuditPublish;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.spark.write.ClusteredWrite;
import dev.varve.internal.spark.write.CommitAttempt;
import dev.varve.internal.spark.write.IncomingRows;
import dev.varve.internal.spark.write.TableReads;
import dev.varve.internal.spark.write.WriteOptions;
import dev.varve.internal.spark.write.WrittenFragments;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table being created or replaced. Nothing is visible until its definition and its first rows commit together. */
public final class NewTable implements StagedTable, SupportsWrite {
    private final SparkSession spark;
    private final String name;
    private final TableStore store;
    private final @Nullable TableVersion replaced;
    private final Declaration declaration;
    private TableDefinition definition;
    private WriteContext context;
    private CommitAttempt attempt;
    private Optional<TableReads> reads = Optional.empty();
    private List<NewFragment> added = List.of();
    private WriteOptions options = WriteOptions.INTERNAL;

    /** The columns, partitioning and properties that a statement gives its new table. */
    record Declaration(List<Field> columns, List<PartitionTerm> partitioning, Map<String, String> properties) {
        Declaration(List<Field> columns, DeclaredLayout layout, Map<String, String> properties) {
            this(columns, layout.partitioning(), layout.and(properties));
        }
    }

    NewTable(
            SparkSession spark,
            String name,
            TableStore store,
            @Nullable TableVersion replaced,
            Declaration declaration) {
        this.spark = spark;
        this.name = name;
        this.store = store;
        this.replaced = replaced;
        this.declaration = declaration;
        definition = define(Map.of());
        if (replaced == null) {
            TableFolders.requireVacant(name, store);
        } else {
            WriteAuditPublish.requireOff(spark, name, replaced, "a replacement");
        }
        context = TaskContexts.writing(spark, name, store, definition);
        attempt = new CommitAttempt(context);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return SparkTypes.declared(context.columns());
    }

    @Override
    public Set<TableCapability> capabilities() {
        return EnumSet.of(TableCapability.BATCH_WRITE, TableCapability.TRUNCATE);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        options = WriteOptions.of(info.options().asCaseSensitiveMap());
        options.options().requireSuitedTo(OptionUse.CREATE);
        if (replaced != null && options.isScoped()) {
            throw VarveException.of(
                    "VARVE_CONFLICTING_OPTIONS",
                    "Cannot use a dynamic overwrite on " + name
                            + ": this write replaces the whole table, as saveAsTable does in overwrite mode.",
                    "Write to it with writeTo(...).overwritePartitions() or insertInto.");
        }
        // Spark passes the options of saveAsTable only now, after it has staged the table.
        definition = define(DeclaredProperties.ofOptions(info.options().asCaseSensitiveMap()));
        store.checkWritable(TableSettings.of(definition).singleWriter());
        context = TaskContexts.writing(spark, name, store, definition);
        attempt = new CommitAttempt(context);
        return new SupportsTruncate() {
            @Override
            public WriteBuilder truncate() {
                return this;
            }

            @Override
            public Write build() {
                return new FirstWrite();
            }
        };
    }

    @Override
    public void commitStagedChanges() {
        commit();
    }

    /**
     * Commits and returns the new table. Callers need not read it again, which could fail although the commit
     * succeeded.
     */
    TableState commit() {
        CommitContext commitContext = options.commitContext(spark, TableVersion.MAIN);
        Operation operation =
                replaced == null ? new CreateTable(definition, added) : new ReplaceTable(definition, added);
        CommitResult result = attempt.run(
                () -> reads.isPresent()
                        ? reads.get().commit(spark, operation, commitContext)
                        : Commits.commit(spark, store, replaced, operation, commitContext),
                CommitAttempt.paths(added));
        return new TableState(name, store, result.version(), TableVersion.MAIN, false);
    }

    @Override
    public void abortStagedChanges() {
        attempt.abort(CommitAttempt.paths(added));
    }

    private TableDefinition define(Map<String, String> fromOptions) {
        Map<String, String> properties = DeclaredProperties.merge(declaration.properties(), fromOptions);
        Map<String, String> plain = new HashMap<>(properties);
        // Exports outlive a replacement, so they must not silently stop following the table.
        if (replaced != null
                && !replaced.exports().isEmpty()
                && TableSettings.of(replaced.definition()).refreshesExportsOnCommit()
                && plain.keySet().stream()
                        .map(String::strip)
                        .noneMatch(TableProperties.EXPORT_REFRESH::equalsIgnoreCase)) {
            plain.put(TableProperties.EXPORT_REFRESH, "on-commit");
        }
        plain.keySet().removeIf(key -> TableProperties.constraintName(key).isPresent());
        DefinitionEditor editor = DefinitionEditor.of(
                replaced == null
                        ? NewDefinition.create(declaration.columns(), declaration.partitioning(), plain)
                        : NewDefinition.replace(
                                replaced.definition(), declaration.columns(), declaration.partitioning(), plain));
        properties.forEach((key, value) -> TableProperties.constraintName(key)
                .ifPresent(constraint -> DeclaredProperties.addConstraint(spark, editor, constraint, value)));
        return editor.build();
    }

    private final class FirstWrite extends ClusteredWrite implements BatchWrite {
        FirstWrite() {
            super(NewTable.this.spark, NewTable.this.context, definition.constraints(), true);
        }

        @Override
        public BatchWrite toBatch() {
            reads = Optional.ofNullable(replaced)
                    .map(old -> TableReads.of(spark, new TableState(name, store, old, TableVersion.MAIN, false), this));
            return this;
        }

        @Override
        public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
            return writers(info, null, false);
        }

        @Override
        public void commit(WriterCommitMessage[] messages) {
            added = context.key() == null
                    ? WrittenFragments.of(messages)
                    : IncomingRows.distinctFragments(spark, context, attempt, WrittenFragments.each(messages));
        }

        @Override
        public void abort(WriterCommitMessage[] messages) {
            attempt.abort(CommitAttempt.paths(WrittenFragments.of(messages)));
        }
    }
}
