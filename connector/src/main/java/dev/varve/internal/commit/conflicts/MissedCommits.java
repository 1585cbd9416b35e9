package dev.varve.internal.commit.conflicts;

import dev.varve.VarveException;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.FragmentDiff;
import dev.varve.internal.table.RefErrors;
import dev.varve.internal.table.ScanScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks an operation against the commits that it missed: those made to its branch after the version that it read. Each
 * commit is checked only once, however often the operation retries.
 */
public final class MissedCommits {
    private final TableStore store;
    private final String ref;
    private final TableStructure structure;
    private final Function<MissedCompaction, Footprint> relocate;
    private Footprint footprint;
    private FootprintScope scope;

    /** The fragments with rows that missed commits added, and whose keys have not been compared with the operation's yet. */
    private final List<LiveFragment> withNewKeys = new ArrayList<>();
    /** Whether rows that others add to the scope can be a conflict. */
    private final boolean newRowsConflict;

    private final boolean plainAppendsConflict;
    private final UnseenAppends appends;
    private TableVersion checked;

    /**
     * @param relocate is told of each compaction of fragments that the operation touches. It may move the operation's
     *     changes to the new fragments, and returns the footprint that the operation has then.
     */
    public MissedCommits(
            TableStore store,
            TableVersion base,
            String ref,
            Footprint footprint,
            Function<MissedCompaction, Footprint> relocate) {
        this.store = store;
        this.relocate = relocate;
        structure = base.structure();
        this.ref = ref;
        this.footprint = footprint;
        scope = new FootprintScope(footprint, structure);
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
                check(missed, head);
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
        KeyCheck keys = footprint.keys();
        if (keys != null && !withNewKeys.isEmpty() && keys.sharesKeyWith(withNewKeys)) {
            throw ConflictErrors.because(store, "another commit added a row with a key that this statement adds too");
        }
        withNewKeys.clear();
        return behind;
    }

    private void check(TableVersion missed, TableVersion head) {
        Snapshot before =
                checked.snapshot(ref).orElseThrow(() -> RefErrors.absent(store, checked, ref, Ref.Kind.BRANCH));
        Snapshot after = missed.snapshot(ref)
                .orElseThrow(() -> ConflictErrors.withVersion(store, missed, "deleted the branch '" + ref + "'"));
        if (Objects.equals(before.manifestList(), after.manifestList())) {
            return;
        } else if (after.follows(before) && !after.rowsChanged()) {
            relocateIfCompacted(before, after, head);
        } else {
            collectNewKeys(before, after);
        }

        if (isPlainAppend(before, after) && !plainAppendsConflict) {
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

    private void relocateIfCompacted(Snapshot before, Snapshot after, TableVersion head) {
        ReadSet read = footprint.read();
        if (read == null
                || read.testsPositions()
                || FragmentDiff.between(store, before, after, scope).stream()
                        .noneMatch(diff -> diff.after() == null
                                && footprint.touchedFragments().containsKey(diff.id()))) {
            return;
        }

        List<FragmentDiff> all = FragmentDiff.between(store, before, after, ScanScope.ALL);
        footprint = relocate.apply(new MissedCompaction(
                all.stream()
                        .filter(diff -> diff.after() == null)
                        .map(FragmentDiff::id)
                        .collect(Collectors.toSet()),
                all.stream()
                        .filter(diff -> diff.before() == null)
                        .flatMap(diff -> Stream.ofNullable(diff.after()))
                        .toList(),
                head));
        scope = new FootprintScope(footprint, structure);
    }

    /** A statement puts every new key into a new fragment. A rollback or a fast-forward can bring one back in any fragment. */
    private void collectNewKeys(Snapshot before, Snapshot after) {
        KeyCheck keys = footprint.keys();
        if (keys == null) {
            return;
        }
        boolean restores =
                !after.follows(before) || after.wasMadeBy(OperationKind.ROLLBACK, OperationKind.FAST_FORWARD);
        ScanScope holding = new FootprintScope(
                new Footprint(new ReadSet(keys.scope(), Set.of(), Set.of(), true), Map.of()), structure);
        FragmentDiff.between(store, before, after, holding).stream()
                .filter(diff -> restores || diff.before() == null)
                .flatMap(diff -> Stream.ofNullable(diff.after()))
                .filter(holding::mayMatch)
                .forEach(withNewKeys::add);
    }

    /** Whether a commit only added rows, and would have added them whatever the table held. */
    private static boolean isPlainAppend(Snapshot before, Snapshot after) {
        return after.follows(before)
                && after.wasMadeBy(OperationKind.APPEND, OperationKind.IMPORT)
                && !after.summary().readUntouchedRows();
    }
}
