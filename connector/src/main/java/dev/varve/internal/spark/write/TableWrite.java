package dev.varve.internal.spark.write;

import dev.varve.VarveException;
import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.operations.Overwrite;
import dev.varve.internal.config.OptionUse;
import dev.varve.internal.data.writing.Edits;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.spark.catalyst.statements.RunningWrite;
import dev.varve.internal.spark.catalyst.statements.StreamColumns;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.types.StructType;

/** An append to, or an overwrite of, an existing table, by a batch job or a stream. */
final class TableWrite extends ClusteredWrite {
    private final SparkSession spark;
    private final TableState table;
    private final WriteMode mode;
    private final WriteOptions options;
    private final LogicalWriteInfo info;

    TableWrite(
            SparkSession spark,
            TableState table,
            boolean canEvaluateTransforms,
            WriteMode mode,
            WriteOptions options,
            LogicalWriteInfo info) {
        super(
                spark,
                TaskContexts.writing(spark, table.name(), table.store(), table.definition()),
                table.definition().constraints(),
                canCluster(table, canEvaluateTransforms, info.schema()));
        this.spark = spark;
        this.table = table;
        this.mode = mode;
        this.options = options;
        this.info = info;
    }

    @Override
    public BatchWrite toBatch() {
        CommitAttempt attempt = new CommitAttempt(context());
        boolean changesNothing = options.changesNothing(spark, table, mode);
        TableReads reads = TableReads.of(spark, table, this);
        if (options.options().flag("mergeSchema")) {
            requireNoRounding();
        }
        return new BatchWrite() {
            @Override
            public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
                return writers(info, mode.guard(table).orElse(null), changesNothing);
            }

            @Override
            public void commit(WriterCommitMessage[] messages) {
                if (!changesNothing) {
                    commitFragments(
                            attempt, reads, WrittenFragments.each(messages), options.commitContext(spark, table.ref()));
                }
            }

            @Override
            public void abort(WriterCommitMessage[] messages) {
                attempt.abort(CommitAttempt.paths(WrittenFragments.of(messages)));
            }
        };
    }

    /**
     * Each epoch commits as a transaction of the streaming query. An epoch that is replayed after a restart commits
     * nothing.
     */
    @Override
    public StreamingWrite toStreaming() {
        options.options().requireSuitedTo(OptionUse.SINK);
        StreamColumns columns = StreamColumns.of(spark, table, info.schema());
        return new StreamingWrite() {
            private CommitAttempt attempt = new CommitAttempt(context());

            @Override
            public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
                attempt = new CommitAttempt(context());
                return writers(info, mode.guard(table).orElse(null), columns);
            }

            @Override
            public void commit(long epochId, WriterCommitMessage[] messages) {
                List<WrittenFragments> tasks = WrittenFragments.each(messages);
                if (tasks.stream().anyMatch(WrittenFragments::hasRows) || !(mode instanceof WriteMode.Appending)) {
                    commitFragments(
                            attempt,
                            TableReads.none(streamBase()),
                            tasks,
                            options.contextWithoutTransaction(spark, table.ref())
                                    .inTransaction(info.queryId(), epochId));
                }
            }

            @Override
            public void abort(long epochId, WriterCommitMessage[] messages) {
                attempt.abort(CommitAttempt.paths(WrittenFragments.of(messages)));
            }
        };
    }

    /**
     * Spark looks transforms up in the table's catalog. Without a Varve catalog, it can cluster only by plain columns.
     */
    private static boolean canCluster(TableState table, boolean canEvaluateTransforms, StructType incoming) {
        return StreamColumns.alreadyFit(table, incoming)
                && (canEvaluateTransforms
                        || table.structure().spec().fields().stream()
                                .allMatch(field -> field.kind() == PartitionField.Kind.IDENTITY));
    }

    /**
     * The state from which an epoch commits. An overwrite needs the newest state, to find the rows that it removes. But
     * if the table has been replaced, or has a constraint or a key that the rows were not checked against, the stream's original
     * state is used, so that the commit fails.
     */
    private TableState streamBase() {
        if (mode instanceof WriteMode.Appending) {
            return table;
        }
        TableState newest = table.refreshed();
        return newest.version().generation() != table.version().generation()
                        || newest.definition().hasRuleMissingFrom(table.definition())
                ? table
                : newest.with(table.schemaChange());
    }

    /**
     * If no rule has widened the table's columns, Spark has cast the rows to the narrower types. Such a cast fails on
     * an overflow, but it rounds silently, so this method refuses it.
     */
    private void requireNoRounding() {
        if (RunningWrite.roundsValues(spark)) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_OPTION",
                    "Cannot honour mergeSchema for " + table.name()
                            + ": Spark has rounded the rows to the table's types, and no column was widened.",
                    "Write a DataFrame by column name with the extension, or widen the column with ALTER TABLE.");
        }
    }

    private void commitFragments(
            CommitAttempt attempt, TableReads reads, List<WrittenFragments> tasks, CommitContext context) {
        TableState base = reads.target();
        boolean keyed = context().key() != null;
        if (keyed && mode instanceof WriteMode.Appending) {
            new KeyedAppend(spark, attempt, reads, context, tasks).commit();
            return;
        }

        IncomingRows incoming = keyed ? IncomingRows.distinct(spark, context(), attempt, tasks) : null;
        List<NewFragment> added = incoming == null ? WrittenFragments.of(tasks) : incoming.fragments();
        Operation operation = mode.operation(spark, base, added, options.sourceDataHash(), attempt.outputs());
        String hash = options.sourceDataHash();
        if (hash != null
                && !(mode instanceof WriteMode.InWindow)
                && operation instanceof Overwrite overwrite
                && RepeatedWrite.isRepeat(base, mode, overwrite, hash)) {
            attempt.abort(CommitAttempt.paths(added));
        } else if (incoming != null && operation instanceof Overwrite overwrite) {
            // A new row can also have the key of a stored row that the overwrite does not remove.
            Edits edits =
                    incoming.upsertInto(base, new Relocator.Changes(overwrite.partlyDeleted(), overwrite.removed()));
            Operation upserting = incoming.guarding(
                    base,
                    overwrite.replacing(
                            edits.added(), edits.changes(), edits.counts().updated()));
            attempt.run(() -> reads.commit(spark, upserting, context), Stream.empty());
            incoming.deleteFilesExcept(edits);
        } else {
            attempt.run(() -> reads.commit(spark, operation, context), CommitAttempt.paths(added));
        }
    }
}
