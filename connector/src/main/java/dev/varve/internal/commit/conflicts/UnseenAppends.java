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
 * The plain appends that a statement missed and does not conflict with.
 *
 * <p>If such an append added rows that the statement could match, the statement counts as having run before it. Any commit
 * that relied on the append then counts as having run after the statement, although it did not see what the statement writes.
 * That could leave a table that no serial order explains, so such a commit is a conflict.
 */
final class UnseenAppends {
    private record Step(Snapshot before, Snapshot after) {}

    private final TableStore store;
    private final ScanScope scope;
    /** Their manifests are read only if another kind of commit follows. */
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

    /** What a later commit that changed rows did, if that is a conflict. */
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
     * A statement that read no untouched rows relied on an append only if it changed or deleted one of its rows. Such a row
     * lies in the append's fragments or, after a compaction, in newer ones.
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
