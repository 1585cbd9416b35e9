package dev.varve.internal.spark.write;

import dev.varve.VarveException;
import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.conflicts.ConflictErrors;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.MissedCommits;
import dev.varve.internal.data.writing.Edits;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.table.SchemaChange;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Commits an append to a table with a unique key. If another writer has written one of the same keys meanwhile, the
 * append compares its rows with the table again, so it does not fail.
 */
final class KeyedAppend {
    private static final int MAX_ATTEMPTS = 200;

    private final SparkSession spark;
    private final WriteContext written;
    private final CommitAttempt attempt;
    private final TableReads reads;
    private final CommitContext context;
    private final List<WrittenFragments> tasks;
    private IncomingRows incoming;
    private boolean inFiles;

    KeyedAppend(
            SparkSession spark,
            CommitAttempt attempt,
            TableReads reads,
            CommitContext context,
            List<WrittenFragments> tasks) {
        this.spark = spark;
        this.attempt = attempt;
        this.reads = reads;
        this.context = context;
        this.tasks = tasks;
        written = attempt.outputs().context();
        incoming = new IncomingRows(spark, written, attempt, tasks);
    }

    void commit() {
        TableState target = reads.target();
        Optional<MissedCommits> ofReads = reads.read()
                .map(read -> new Footprint(read, Map.of()))
                .map(footprint -> new MissedCommits(
                        target.store(), reads.oldest(), target.ref(), footprint, compaction -> footprint));
        TableState newest = target.refreshed();
        for (int number = 1; !context.isRecordedIn(newest.version()); number++) {
            // These conflicts are with the statement itself, so no further attempt could settle them.
            requireSameRules(target, newest.version());
            TableVersion head = newest.version();
            ofReads.ifPresent(missed -> missed.checkUpTo(head));
            try {
                commitTo(withSchemaChange(newest, target.schemaChange()));
                return;
            } catch (VarveException e) {
                if (!ErrorKind.CONFLICT.matches(e) || number == MAX_ATTEMPTS) {
                    throw e;
                }
                newest = target.refreshed();
                if (newest.version().version() == head.version()) {
                    throw e;
                }
            }
        }
        attempt.abort(Stream.empty());
    }

    private void commitTo(TableState table) {
        if (!inFiles && !table.schema().equals(written.structure().schema())) {
            // Rows in memory fit only the columns that they were written with. Files can be read with later ones.
            incoming = IncomingRows.distinct(spark, written, attempt, tasks);
            inFiles = true;
        }
        Edits edits = incoming.upsertInto(table, Relocator.Changes.NONE);
        if (!edits.changesRows() && table.schemaChange() == null && context.txnAppId() == null) {
            attempt.abort(Stream.empty());
            return;
        }

        Operation operation = incoming.guarding(
                table,
                edits.as(
                        edits.counts().updated() > 0 ? OperationKind.MERGE : OperationKind.APPEND,
                        IncomingRows.matchedRows(table)));
        TableReads fromNewest = new TableReads(table, reads.read(), table.version());
        if (attempt.run(() -> fromNewest.commit(spark, operation, context), Stream.empty())
                .applied()) {
            incoming.deleteFilesExcept(edits);
        }
    }

    private static void requireSameRules(TableState target, TableVersion head) {
        DefinitionCheck.checkNoRuleWasAdded(target.store(), target.version(), head);
        if (head.generation() != target.version().generation()) {
            throw ConflictErrors.because(
                    target.store(), "another commit replaced the table or changed its time columns");
        } else if (head.definition().uniqueKey() == null) {
            throw ConflictErrors.because(target.store(), "another commit removed the unique key");
        }
    }

    /** A stream keeps its schema change although its first batch has committed it. */
    private static TableState withSchemaChange(TableState newest, @Nullable SchemaChange change) {
        if (change == null
                || newest.schema()
                        .fields()
                        .equals(change.after().structure().schema().fields())) {
            return newest;
        } else if (!newest.structure().equals(change.before().structure())) {
            throw ConflictErrors.because(
                    newest.store(), "another commit changed the schema, the partitioning or the sort order");
        }
        return newest.with(change);
    }
}
