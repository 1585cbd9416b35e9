package dev.varve.internal.spark.write;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.RowCounts;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.commit.operations.RowDelta;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.RowChange;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Deletes the rows that pass a filter. It reads a fragment only if metadata cannot tell which of its rows pass. */
public final class FilterDelete {
    private FilterDelete() {}

    /** Returns the fragments that lost rows. If there are none, it commits only to record a transaction. */
    public static List<LiveFragment> run(SparkSession spark, TableState table, Filter rows, CommitContext context) {
        return run(
                spark,
                table,
                new RemovedRows.Criteria(FragmentPruner.of(table, rows), rows),
                table.columnsOf(rows),
                context);
    }

    /** Deletes the rows that meet the criteria, which test the given columns. */
    static List<LiveFragment> run(
            SparkSession spark,
            TableState table,
            RemovedRows.Criteria criteria,
            Set<Integer> columns,
            CommitContext context) {
        CommitAttempt attempt =
                new CommitAttempt(TaskContexts.writing(spark, table.name(), table.store(), table.definition()));
        try {
            RemovedRows removal = RemovedRows.find(spark, table, criteria, attempt.outputs());
            long count = removal.whole().stream()
                            .mapToLong(live -> live.fragment().liveRows())
                            .sum()
                    + removal.partial().stream()
                            .mapToLong(change -> change.touched().getLongCardinality())
                            .sum();
            if (count > 0 || context.txnAppId() != null) {

                RowDelta delete = new RowDelta(
                        OperationKind.DELETE,
                        List.of(),
                        removal.partial(),
                        removal.whole(),
                        new ReadSet(criteria.scope(), columns, columns, false),
                        new RowCounts(0, 0, count));
                attempt.run(() -> Commits.commit(spark, table, delete, context), Stream.empty());
            }
            return Stream.concat(
                            removal.whole().stream(), removal.partial().stream().map(RowChange::target))
                    .toList();
        } finally {
            attempt.abort(Stream.empty());
        }
    }
}
