package dev.varve.internal.spark.procedures;

import dev.varve.VarveException;
import dev.varve.internal.commit.operations.CreateRef;
import dev.varve.internal.commit.operations.DeleteRef;
import dev.varve.internal.commit.operations.FastForward;
import dev.varve.internal.commit.operations.KeptSnapshots;
import dev.varve.internal.commit.operations.Rollback;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.systemtables.ComputedRows;
import dev.varve.internal.spark.systemtables.History;
import dev.varve.internal.spark.write.StoredRowCheck;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Micros;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.Row;

/** The procedures for tags, branches and rollback. */
final class HistoryRoutines {
    private static final Parameter SNAPSHOT = Parameter.number("snapshot_id");
    private static final Parameter BRANCH = Parameter.text("branch");
    private static final String DISCARDED =
            "discarded_snapshot_id BIGINT, committed_at TIMESTAMP, operation STRING, restored_snapshot_id BIGINT";

    static final List<Routine> ALL = List.of(
            create(Ref.Kind.TAG, "tag"),
            create(Ref.Kind.BRANCH, "branch"),
            delete(Ref.Kind.TAG, "tag"),
            delete(Ref.Kind.BRANCH, "branch"),
            new Routine(
                    "fast_forward",
                    "Moves a branch to a ref that has grown out of it",
                    List.of(
                            Parameter.TABLE,
                            BRANCH.mandatory(),
                            Parameter.text("to").mandatory()),
                    "branch_updated STRING, previous_ref BIGINT, updated_ref BIGINT",
                    HistoryRoutines::fastForward),
            new Routine(
                    "rollback_to_snapshot",
                    "Restores the rows of a snapshot, as a new commit",
                    List.of(Parameter.TABLE, SNAPSHOT.mandatory(), Parameter.DRY_RUN, BRANCH),
                    DISCARDED,
                    call -> rollback(call, table -> call.number("snapshot_id").orElseThrow())),
            new Routine(
                    "rollback_to_timestamp",
                    "Restores the rows of a moment, as a new commit",
                    List.of(Parameter.TABLE, Parameter.time("timestamp").mandatory(), Parameter.DRY_RUN, BRANCH),
                    DISCARDED,
                    call -> rollback(
                            call,
                            table -> table.asOf(call.number("timestamp")
                                            .orElseThrow()
                                            .longValue())
                                    .snapshot()
                                    .id())));

    private HistoryRoutines() {}

    private static Routine create(Ref.Kind kind, String word) {
        return new Routine(
                "create_" + word,
                "Creates a " + word + " at a snapshot, by default main's newest",
                List.of(Parameter.TABLE, Parameter.text(word).mandatory(), SNAPSHOT),
                word + " STRING, snapshot_id BIGINT",
                call -> {
                    TableState table = call.table();
                    String name = call.text(word).orElseThrow();
                    long snapshot =
                            call.number("snapshot_id").orElse(table.snapshot().id());
                    if (kind == Ref.Kind.BRANCH) {
                        checkConstraints(call, table, snapshot);
                    }
                    Commits.commit(call.spark(), table, new CreateRef(name, kind, snapshot));
                    return List.of(ComputedRows.row(name, snapshot));
                });
    }

    private static Routine delete(Ref.Kind kind, String word) {
        return new Routine(
                "delete_" + word,
                "Deletes a " + word,
                List.of(Parameter.TABLE, Parameter.text(word).mandatory()),
                word + " STRING, snapshot_id BIGINT",
                call -> {
                    TableState table = call.table();
                    String name = call.text(word).orElseThrow();
                    long snapshot = table.on(name).snapshot().id();
                    Commits.commit(call.spark(), table, new DeleteRef(name, kind));
                    return List.of(ComputedRows.row(name, snapshot));
                });
    }

    private static List<Row> fastForward(Invocation call) {
        TableState branch = call.table().on(call.text("branch").orElseThrow());
        branch.version()
                .snapshot(call.text("to").orElseThrow())
                .ifPresent(to -> checkConstraints(call, branch, to.id()));
        TableState moved = branch.at(Commits.commit(
                        call.spark(), branch, new FastForward(call.text("to").orElseThrow()))
                .version());
        return List.of(ComputedRows.row(
                branch.ref(), branch.snapshot().id(), moved.snapshot().id()));
    }

    /** Rolls back, unless it is a dry run. Returns the commits that the rollback undoes. */
    private static List<Row> rollback(Invocation call, ToLongFunction<TableState> target) {
        TableState table = call.table().on(call.text("branch").orElse(TableVersion.MAIN));
        long restored = target.applyAsLong(table);
        if (History.snapshots(table).noneMatch(snapshot -> snapshot.id() == restored)) {
            throw VarveException.of(
                    "VARVE_NO_SUCH_VERSION",
                    table.name() + " keeps no snapshot " + restored + ".",
                    "Choose one from " + table.name() + ".snapshots.");
        }
        List<Row> discarded = History.ofRef(table, restored).stream()
                .map(snapshot -> ComputedRows.row(
                        snapshot.id(), Micros.instant(snapshot.committedAt()), snapshot.operation(), restored))
                .toList();
        checkConstraints(call, table, restored);
        if (!call.flag("dry_run") && restored != table.snapshot().id()) {
            Commits.commit(call.spark(), table, new Rollback(restored));
        }
        return discarded;
    }

    /** Fails if a snapshot that a branch is about to get has rows that break the table's constraints or its key. */
    private static void checkConstraints(Invocation call, TableState table, long snapshotId) {
        if (!table.definition().constraints().isEmpty() || table.definition().uniqueKey() != null) {
            new StoredRowCheck(call.spark())
                    .ofSnapshot(table, KeptSnapshots.find(table.store(), table.version(), snapshotId));
        }
    }
}
