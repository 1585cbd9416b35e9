package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.commit.operations.RowDelta;
import dev.varve.internal.data.writing.EditedRows;
import dev.varve.internal.data.writing.Edits;
import dev.varve.internal.data.writing.FilterCondition;
import dev.varve.internal.data.writing.TargetFragment;
import dev.varve.internal.data.writing.UpdatedCells;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import dev.varve.internal.spark.catalyst.statements.StatementDescription;
import dev.varve.internal.spark.keys.NewKeys;
import dev.varve.internal.spark.selection.Selection;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.spark.write.CommitAttempt;
import dev.varve.internal.spark.write.RowGuard;
import dev.varve.internal.spark.write.TableReads;
import dev.varve.internal.spark.write.WriteOptions;
import dev.varve.internal.table.TableState;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** One run of an {@code UPDATE}, {@code DELETE} or {@code MERGE}: it opens the writers, and commits what they report. */
final class RowLevelCommit implements DeltaBatchWrite {
    private final SparkSession spark;
    private final VarveRowLevelOperation operation;
    private final StatementDescription statement;
    private final TargetScan scan;
    private final TableReads otherReads;
    private final CommitContext commitContext;
    private final Filter selectedRows;
    private final TableState table;
    private final WriteContext context;
    private final CommitAttempt attempt;

    RowLevelCommit(
            SparkSession spark,
            VarveRowLevelOperation operation,
            StatementDescription statement,
            TargetScan scan,
            TableReads otherReads,
            Selection selection) {
        this.spark = spark;
        this.operation = operation;
        this.statement = statement;
        this.scan = scan;
        this.otherReads = otherReads;
        commitContext = new WriteOptions(selection.options())
                .commitContext(spark, selection.table().ref());
        selectedRows = selection.rows();
        table = otherReads.target();
        context = TaskContexts.writing(spark, table.name(), table.store(), table.definition());
        attempt = new CommitAttempt(context);
    }

    @Override
    public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
        Map<Long, TargetFragment> targets = new HashMap<>();
        scan.fragments()
                .forEach((id, fragment) -> targets.put(
                        id,
                        new TargetFragment(
                                fragment.fragment(), fragment.placement().specId())));
        Map<CheckConstraint, RowGuard> guards = new HashMap<>();
        Function<List<CheckConstraint>, List<RowGuard>> guardsOf = constraints -> constraints.stream()
                .map(each ->
                        guards.computeIfAbsent(each, unused -> RowGuard.of(spark, table.name(), table.schema(), each)))
                .toList();
        List<BitSet> clauses = operation.narrowedClauses();
        List<List<RowGuard>> updateGuards = (clauses.isEmpty() ? List.of(statement.assigned()) : clauses)
                .stream()
                        .map(assigned ->
                                guardsOf.apply(new UpdateConstraints(table.definition(), assigned).constraints()))
                        .toList();
        List<RowGuard> insertGuards = new ArrayList<>(
                guardsOf.apply(statement.inserts() ? table.definition().constraints() : List.of()));
        selectionGuard().ifPresent(insertGuards::add);
        return new RowLevelWriterFactory(
                context,
                TaskContexts.reading(spark, table),
                new UpdatedCells(clauses, statement.assigned(), !statement.replacesRows()),
                updateGuards,
                insertGuards,
                JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(new JavaSerialized<>(targets)));
    }

    @Override
    public void commit(WriterCommitMessage[] messages) {
        List<EditedRows> results = results(messages);
        Edits edits = Edits.of(results, scan.fragments());
        if (commitContext.isRecordedIn(table.version())) {
            abort(messages);
        } else if (edits.changesRows() || table.schemaChange() != null || commitContext.txnAppId() != null) {
            Operation checked = NewKeys.requireUnique(
                    spark, table, edits.added(), new Relocator.Changes(edits.changes(), edits.emptied()), delta(edits));
            attempt.run(
                    () -> otherReads.commit(spark, checked, commitContext),
                    results.stream().flatMap(EditedRows::paths));
        }
    }

    @Override
    public void abort(WriterCommitMessage[] messages) {
        attempt.abort(results(messages).stream().flatMap(EditedRows::paths));
    }

    /** A {@code MERGE} cannot match the rows that its target's options leave out, so it could insert duplicates among them. */
    private Optional<RowGuard> selectionGuard() {
        return selectedRows.isAll()
                ? Optional.empty()
                : Optional.of(RowGuard.inside(
                        new FilterCondition(selectedRows),
                        "VARVE_ROW_OUTSIDE_SELECTION",
                        "the rows that the options of the target select"));
    }

    private RowDelta delta(Edits edits) {
        // Two updates of different cells of a row could each pass a constraint, and break it together.
        ReadSet read = statement
                .readSet(table, scan.rows())
                .alsoReading(new UpdateConstraints(table.definition(), statement.assigned()).columns());
        return edits.as(OperationKind.valueOf(operation.command().name()), read);
    }

    private static List<EditedRows> results(WriterCommitMessage[] messages) {
        return JavaSerialized.messages(messages, EditedRows.class).toList();
    }
}
