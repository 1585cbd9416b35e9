package dev.varve.internal.commit.operations;

import dev.varve.VarveException;
import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.table.RefErrors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Moves the commit's branch to the snapshot of {@code source}. It fails if the branch has changes to its rows that
 * {@code source} lacks. The caller must have checked the rows against the constraints of the base version.
 */
public record FastForward(String source) implements Operation {
    /** Fails if the source has moved, so that the commit publishes only the rows that the caller saw. */
    @Override
    public List<VersionPrecondition> preconditions(TableVersion base, String ref) {
        return List.of(VersionPrecondition.sameRef(base, source));
    }

    @Override
    public void applyTo(VersionBuilder next) {
        String branch = next.context().ref();
        Snapshot from = next.branch(branch);
        Snapshot to = next.head()
                .snapshot(source)
                .orElseThrow(() -> RefErrors.absent(next.store(), next.head(), source, Ref.Kind.BRANCH));
        if (!next.head().fits(to)) {
            throw RefErrors.outdated(next.store(), source);
        }
        Optional<List<Snapshot>> ahead = commitsAhead(next, to, from);
        if (ahead.isEmpty()) {
            throw VarveException.of(
                    "VARVE_NOT_FAST_FORWARD",
                    "Cannot fast-forward '" + branch + "' of "
                            + next.store().paths().root() + " to '" + source + "': it has commits that '" + source
                            + "' lacks.",
                    "Create a new branch from '" + branch + "' and repeat the writes there.");
        }
        if (!ahead.get().stream().allMatch(FastForward::keptEveryRow)) {
            next.checkRowsMayChange("fast-forward over commits that may remove or change rows of");
        }
        DefinitionCheck.checkNoRuleWasAdded(next);
        Map<String, Long> transactions = new HashMap<>(to.transactions());
        from.transactions().forEach((application, version) -> transactions.merge(application, version, Math::max));
        if (to.id() >= from.id()
                && to.schemaId() == next.head().structure().currentSchemaId()
                && to.generation() == next.head().generation()
                && transactions.equals(to.transactions())) {
            next.refs().put(branch, new Ref(Ref.Kind.BRANCH, to));
        } else {
            next.advanceTo(branch, OperationKind.FAST_FORWARD, to, transactions);
        }
    }

    /**
     * Whether a commit certainly removed and changed no row. A rollback or a fast-forward may have, because its summary
     * counts only the net change.
     */
    private static boolean keptEveryRow(Snapshot snapshot) {
        return !snapshot.rowsChanged()
                || (!snapshot.wasMadeBy(OperationKind.ROLLBACK, OperationKind.FAST_FORWARD)
                        && snapshot.summary().changedRows().deleted() == 0
                        && snapshot.summary().changedRows().updated() == 0);
    }

    /**
     * Lists the commits that {@code descendant} has on top of the manifests of {@code ancestor}. The result is empty if
     * {@code ancestor} changed its manifests after the two diverged. A commit that only altered the definition keeps
     * the manifests, so it does not prevent a fast-forward.
     */
    private static Optional<List<Snapshot>> commitsAhead(VersionBuilder next, Snapshot descendant, Snapshot ancestor) {
        List<Snapshot> ahead = new ArrayList<>();
        FileRef content = ancestor.manifestList();
        Snapshot sourceSnapshot = descendant;
        Snapshot branchSnapshot = ancestor;
        while (sourceSnapshot.id() != branchSnapshot.id()
                && (content == null || !content.equals(sourceSnapshot.manifestList()))) {
            if (sourceSnapshot.id() > branchSnapshot.id()) {
                ahead.add(sourceSnapshot);
                sourceSnapshot = parent(next, sourceSnapshot);
            } else {
                branchSnapshot = parent(next, branchSnapshot);
                if (!Objects.equals(content, branchSnapshot.manifestList())) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(ahead);
    }

    /** All snapshots descend from the first, so the newer of two always has a parent. */
    private static Snapshot parent(VersionBuilder next, Snapshot snapshot) {
        return KeptSnapshots.find(next, Objects.requireNonNull(snapshot.parentId()));
    }
}
