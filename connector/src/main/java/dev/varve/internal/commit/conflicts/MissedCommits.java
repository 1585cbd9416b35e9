package dev.varve.internal.commit.conflicts;

import dev.varve.VarveException;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.FragmentDiff;
import dev.varve.internal.table.RefErrors;
import java.util.Objects;
import java.util.Optional;

/**
 * Checks an operation against the commits that it missed: those made to its branch after the version that it read. Each
 * commit is checked only once, however often the operation retries.
 */
public final class MissedCommits {
    private final TableStore store;
    private final String ref;
    private final Footprint footprint;
    private final FootprintScope scope;
    /** Whether rows that others add to the scope can be a conflict. */
    private final boolean newRowsConflict;

    private final boolean plainAppendsConflict;
    private final UnseenAppends appends;
    private TableVersion checked;

    public MissedCommits(TableStore store, TableVersion base, String ref, Footprint footprint) {
        this.store = store;
        this.ref = ref;
        this.footprint = footprint;
        scope = new FootprintScope(footprint, base.structure());
        ReadSet read = footprint.read();
        newRowsConflict = read != null && !TableSettings.of(base.definition()).snapshotIsolation();
        plainAppendsConflict = newRowsConflict && read != null && read.inserts();
        appends = new UnseenAppends(store, scope);
        checked = base;
    }

    /** Fails on the first conflict. Returns whether there was any commit to check. */
    public boolean checkUpTo(TableVersion head) {
        boolean behind = checked.version() < head.version();
        while (checked.version() < head.version()) {
            try {
                TableVersion missed =
                        checked.version() + 1 == head.version() ? head : store.read(checked.version() + 1);
                check(missed);
                checked = missed;
            } catch (VarveException e) {
                boolean gone = ErrorKind.VERSION_EXPIRED.matches(e) || ErrorKind.MISSING_FILE.matches(e);
                long needed = appends.oldestNeeded().orElse(checked.version());
                if (gone && store.floor() > needed) {
                    throw ConflictErrors.because(
                            store,
                            "version " + needed + " expired, so the commits after it cannot be checked for conflicts");
                }
                throw e;
            }
        }
        return behind;
    }

    private void check(TableVersion missed) {
        Snapshot before =
                checked.snapshot(ref).orElseThrow(() -> RefErrors.absent(store, checked, ref, Ref.Kind.BRANCH));
        Snapshot after = missed.snapshot(ref)
                .orElseThrow(() -> ConflictErrors.withVersion(store, missed, "deleted the branch '" + ref + "'"));
        if (Objects.equals(before.manifestList(), after.manifestList())) {
            return;
        } else if (isPlainAppend(before, after) && !plainAppendsConflict) {
            if (newRowsConflict) {
                appends.add(before, after);
            }
            return;
        }
        ConflictRules rules = new ConflictRules(
                store.files(),
                footprint,
                scope,
                newRowsConflict,
                missed.structure().schema(),
                before,
                after);
        for (FragmentDiff diff : FragmentDiff.between(store, before, after, scope)) {
            Optional<String> description = rules.conflict(diff);
            if (description.isPresent()) {
                throw ConflictErrors.withVersion(store, missed, description.get());
            }
        }
        if (after.rowsChanged() || !after.follows(before)) {
            appends.conflict(before, after).ifPresent(description -> {
                throw ConflictErrors.withVersion(store, missed, description);
            });
        }
    }

    /** Whether a commit only added rows, and would have added them whatever the table held. */
    private static boolean isPlainAppend(Snapshot before, Snapshot after) {
        return after.follows(before)
                && after.wasMadeBy(OperationKind.APPEND, OperationKind.IMPORT)
                && !after.summary().readUntouchedRows();
    }
}
