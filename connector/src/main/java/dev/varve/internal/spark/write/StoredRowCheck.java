package dev.varve.internal.spark.write;

import dev.varve.VarveException;
import dev.varve.internal.data.RowCondition;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.fragments.SplitRows;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.scan.Split;
import dev.varve.internal.spark.catalyst.statements.ConstraintConditions;
import dev.varve.internal.spark.catalyst.statements.SqlCondition;
import dev.varve.internal.spark.keys.RepeatedKeys;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Checks rows that are already in files against constraints and the unique key. It serves the commits whose rows pass through no writer: a
 * new constraint, an import, and a branch that is moved to an older snapshot.
 */
public final class StoredRowCheck {
    /** A fragment whose rows are known to satisfy a constraint. */
    private record Checked(CheckConstraint constraint, int schemaId, Fragment fragment) {}

    private final SparkSession spark;
    private final Set<Checked> checked = new HashSet<>();

    public StoredRowCheck(SparkSession spark) {
        this.spark = spark;
    }

    /**
     * Checks every branch against a constraint that is about to be added. A repeated call reads only the fragments that
     * have changed since.
     */
    public void ofBranches(TableState table, CheckConstraint constraint) {
        SqlCondition violation = violation(table, constraint);
        table.version()
                .currentBranches()
                .forEach((name, snapshot) -> requireNone(
                        table,
                        violation,
                        unchecked(table, constraint, violation, snapshot),
                        "Cannot add the constraint " + constraint + " to " + table.name() + ": on the branch '" + name
                                + "'",
                        "Update or delete such rows first. All branches share the table's constraints."));
    }

    /** Checks every branch against a unique key that is about to be set. */
    public void ofBranches(TableState table, UniqueKey key) {
        table.version()
                .currentBranches()
                .forEach((name, snapshot) -> RepeatedKeys.requireNone(
                        spark,
                        table,
                        key,
                        snapshot,
                        "Cannot set the unique key of " + table.name() + ": on the branch '" + name + "'",
                        "Call deduplicate with that key on each branch first."));
    }

    /** Checks a snapshot whose rows a branch is about to get. It skips the fragments that the state's own branch has. */
    public void ofSnapshot(TableState table, Snapshot snapshot) {
        if (!table.version().fits(snapshot)
                || table.version().currentBranches().values().stream().anyMatch(snapshot::hasSameManifests)) {
            return;
        }
        UniqueKey key = table.definition().uniqueKey();
        if (key != null && !wasWrittenUnderKey(table, snapshot)) {
            RepeatedKeys.requireNone(
                    spark,
                    table,
                    key,
                    snapshot,
                    "Cannot point a branch of " + table.name() + " at snapshot " + snapshot.id() + ": there",
                    "Choose another snapshot, or unset 'unique-key' first.");
        }
        for (CheckConstraint constraint : table.definition().constraints()) {
            SqlCondition violation = violation(table, constraint);
            if (table.version().fits(table.snapshot())) {
                // A branch satisfies the constraints, so its fragments count as checked without being read.
                unchecked(table, constraint, violation, table.snapshot());
            }
            requireNone(
                    table,
                    violation,
                    unchecked(table, constraint, violation, snapshot),
                    "Cannot point a branch of " + table.name() + " at snapshot " + snapshot.id()
                            + ": under the constraint " + constraint,
                    "Choose another snapshot, or drop the constraint first.");
        }
    }

    /** Checks the fragments of an import before they are committed. */
    public void ofImport(TableState table, List<NewFragment> added) {
        for (CheckConstraint constraint : table.definition().constraints()) {
            requireNone(
                    table,
                    violation(table, constraint),
                    added.stream()
                            .map(fragment -> Split.whole(fragment.readable(0)))
                            .toList(),
                    "Cannot import into " + table.name() + ": under the constraint " + constraint,
                    "Insert the valid rows with a query instead, or drop the constraint.");
        }
    }

    private static boolean wasWrittenUnderKey(TableState table, Snapshot snapshot) {
        return snapshot.id() >= table.store().floor()
                && table.definition()
                        .keyNotKeptBy(table.store().read(snapshot.id()).definition())
                        .isEmpty();
    }

    private SqlCondition violation(TableState table, CheckConstraint constraint) {
        return ConstraintConditions.violation(spark, table.name(), table.schema(), constraint);
    }

    /** The fragments that are neither checked yet nor cleared by their statistics. They count as checked from now on. */
    private List<Split> unchecked(
            TableState table, CheckConstraint constraint, SqlCondition violation, Snapshot snapshot) {
        FragmentPruner pruner =
                FragmentPruner.of(table, violation.translate(table).filter());
        List<Split> splits = new ArrayList<>();
        for (LiveFragment live :
                FragmentListing.of(table.store(), snapshot, pruner).fragments()) {
            if (checked.add(new Checked(constraint, table.schema().id(), live.fragment()))) {
                splits.add(Split.whole(live.fragment()).requiring(pruner.residual(live)));
            }
        }
        return splits;
    }

    private void requireNone(
            TableState table, RowCondition violation, List<Split> splits, String refusal, String remedy) {
        if (splits.isEmpty()) {
            return;
        }
        ReadContext context = TaskContexts.reading(spark, table);
        Jobs.map(
                        spark,
                        "check of the rows of " + table.name(),
                        splits,
                        Jobs.tasks(spark),
                        split -> firstRow(context, split, violation))
                .stream()
                .flatMap(List::stream)
                .findFirst()
                .ifPresent(row -> {
                    throw VarveException.of(
                            RowGuard.BREAKS_CONSTRAINT,
                            refusal + ", " + row + " is not allowed. Nothing was changed.",
                            remedy);
                });
    }

    /** Describes the first row that passes the condition. The list is empty if no row does. */
    private static List<String> firstRow(ReadContext context, Split split, RowCondition condition) {
        List<Field> columns = SplitRows.columns(context, condition.columns());
        Predicate<InternalRow> test = condition.bind(columns);
        List<String> found = new ArrayList<>();
        SplitRows.visit(context, split, columns, (row, position) -> {
            if (test.test(row)) {
                found.add(RowGuard.describe(row, columns, condition.columns()));
            }
            return found.isEmpty();
        });
        return found;
    }
}
