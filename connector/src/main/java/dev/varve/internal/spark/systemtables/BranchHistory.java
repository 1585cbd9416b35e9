package dev.varve.internal.spark.systemtables;

import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Micros;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;

/** The system table {@code t.history}: the snapshots that a branch has pointed to. Its first four columns are Iceberg's. */
final class BranchHistory {
    static final String COLUMNS =
            "made_current_at TIMESTAMP, snapshot_id BIGINT, parent_id BIGINT, is_current_ancestor BOOLEAN,"
                    + " version BIGINT, operation STRING, total_rows BIGINT";

    /** A version in which the branch moved to a snapshot. */
    private record Move(long version, long time, String operation, Snapshot snapshot) {}

    private final List<Move> moves = new ArrayList<>();
    private final Map<Long, Snapshot> byId = new HashMap<>();
    private final Map<Optional<FileRef>, Snapshot> oldestByContent = new HashMap<>();

    private BranchHistory(TableState table) {
        History.versions(table, 0).forEachOrdered(version -> {
            version.refs().values().forEach(ref -> remember(ref.snapshot()));
            // A branch that was deleted and created again is another branch.
            version.snapshot(table.ref())
                    .ifPresentOrElse(
                            snapshot -> moveTo(snapshot, version.version(), version.committedAt()), moves::clear);
        });
    }

    static Stream<Row> rows(TableState table) {
        BranchHistory history = new BranchHistory(table);
        Set<Optional<FileRef>> ancestors = history.contentsLeadingTo(table.snapshot());
        return history.moves.stream()
                .map(move -> ComputedRows.row(
                        Micros.instant(move.time()),
                        move.snapshot().id(),
                        move.snapshot().parentId(),
                        ancestors.contains(content(move.snapshot())),
                        move.version(),
                        move.operation(),
                        move.snapshot().summary().totalRows()));
    }

    private void remember(Snapshot snapshot) {
        byId.put(snapshot.id(), snapshot);
        oldestByContent.merge(content(snapshot), snapshot, (one, other) -> one.id() < other.id() ? one : other);
    }

    private void moveTo(Snapshot snapshot, long version, long time) {
        if (moves.isEmpty() || snapshot.id() == version) {
            moves.add(new Move(version, time, snapshot.operation(), snapshot));
        } else if (moves.get(moves.size() - 1).snapshot().id() != snapshot.id()) {
            // Only a fast-forward moves a branch to a snapshot that exists already.
            moves.add(new Move(version, time, OperationKind.FAST_FORWARD.storedName(), snapshot));
        }
    }

    /** The contents from which the rows of a snapshot have grown, including its own. */
    private Set<Optional<FileRef>> contentsLeadingTo(Snapshot newest) {
        Set<Optional<FileRef>> contents = new HashSet<>();
        for (Optional<Snapshot> at = Optional.of(newest); at.isPresent(); at = origin(at.get())) {
            contents.add(content(at.get()));
        }
        return contents;
    }

    /**
     * The snapshot from which one took its rows, if the table still keeps it. The parent of a rollback is the snapshot
     * that it undid, so the origin is found by its content instead.
     */
    private Optional<Snapshot> origin(Snapshot snapshot) {
        if (snapshot.wasMadeBy(OperationKind.REPLACE)) {
            return Optional.empty();
        }
        Optional<Snapshot> copied = Optional.ofNullable(oldestByContent.get(content(snapshot)))
                .filter(oldest -> oldest.id() < snapshot.id());
        Optional<Snapshot> parent = Optional.ofNullable(snapshot.parentId()).map(byId::get);
        if (snapshot.wasMadeBy(OperationKind.ROLLBACK)) {
            return copied;
        }
        return snapshot.wasMadeBy(OperationKind.FAST_FORWARD) ? copied.or(() -> parent) : parent;
    }

    private static Optional<FileRef> content(Snapshot snapshot) {
        return Optional.ofNullable(snapshot.manifestList());
    }
}
