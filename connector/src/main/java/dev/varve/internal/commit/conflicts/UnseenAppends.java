package dev.varve.internal.commit.conflicts;

import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.FragmentDiff;
import dev.varve.internal.table.ScanScope;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the plain appends that a statement missed. They are not conflicts in themselves.
 *
 *
 * <p>If such an append added rows that the statement could match, the statement counts as having run before the append.
 * A later commit that relied on the append must then count as having run after the statement, but it did not see the
 * statement's writes. No serial order may explain the resulting table, so that later commit is a conflict.
 */
final class UnseenAppends {
    private record Step(Snapshot before, Snapshot after) {}

    private final TableStore store;
    private final ScanScope scope;
    /** The appends whose manifests have not been read. They are read only if a commit of another kind follows. */
    private final Deque<Step> unexamined = new ArrayDeque<>();
    /** The first append that added rows that the statement could match. */
    private @Nullable Snapshot firstInScope;

    UnseenAppends(TableStore store, ScanScope scope) {
        this.store = store;
        this.scope = scope;
    }

    void add(Snapshot before, Snapshot after) {
        if (firstInScope == null) {
            unexamined.add(new Step(before, after));
        }
    }

    /** The oldest version whose files {@link #conflict} may still read, if there is one. */
    Optional<Long> oldestNeeded() {
        return Optional.ofNullable(unexamined.peek()).map(step -> step.after.id() - 1);
    }

    /** Checks a later commit that changed rows. Returns a description if it is a conflict. */
    Optional<String> conflict(Snapshot before, Snapshot after) {
        Snapshot append = firstInScope();
        return append != null && mayRelyOn(append, before, after)
                ? Optional.of("may have relied on version " + append.id()
                        + ", which added rows that this statement could match")
                : Optional.empty();
    }

    private @Nullable Snapshot firstInScope() {
        while (firstInScope == null && !unexamined.isEmpty()) {
            Step step = unexamined.element();
            if (FragmentDiff.between(store, step.before, step.after, scope).stream()
                    .map(FragmentDiff::after)
                    .filter(Objects::nonNull)
                    .anyMatch(scope::mayMatch)) {
                firstInScope = step.after;
                unexamined.clear();
            } else {
                unexamined.remove();
            }
        }
        return firstInScope;
    }

    /**
     * Whether a later commit may have relied on the append. A statement that read no untouched rows relied on it only
     * if it changed or deleted one of the appended rows. Those rows are in the append's fragments or, after a
     * compaction, in newer fragments.
     */
    private boolean mayRelyOn(Snapshot append, Snapshot before, Snapshot after) {
        return !after.follows(before)
                || !after.wasMadeBy(
                        OperationKind.UPDATE, OperationKind.DELETE, OperationKind.MERGE, OperationKind.OVERWRITE)
                || after.summary().readUntouchedRows()
                || FragmentDiff.between(store, before, after, ScanScope.ALL).stream()
                        .map(FragmentDiff::before)
                        .anyMatch(old -> old != null && old.fragment().lineage().createdAt() >= append.id());
    }
}
