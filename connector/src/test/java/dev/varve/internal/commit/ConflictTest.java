package dev.varve.internal.commit;

import static dev.varve.Refusals.assertRefused;
import static dev.varve.internal.commit.TestTable.A;
import static dev.varve.internal.commit.TestTable.B;
import static dev.varve.internal.commit.TestTable.ID;
import static dev.varve.internal.commit.TestTable.delta;
import static dev.varve.internal.commit.TestTable.reads;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.VarveException;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateRef;
import dev.varve.internal.commit.operations.FastForward;
import dev.varve.internal.commit.operations.Import;
import dev.varve.internal.commit.operations.RaiseFloor;
import dev.varve.internal.commit.operations.Rewrite;
import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.commit.operations.Rollback;
import dev.varve.internal.commit.operations.RowDelta;
import dev.varve.internal.commit.operations.WithExtraReads;
import dev.varve.internal.config.ColumnPosition;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.RowChange;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/** Each test prepares an operation, lets others commit, then commits it. Day 1 has fragments 0 and 1; day 2 has 2. */
class ConflictTest {
    private TestTable table;

    @BeforeEach
    void create(@TempDir Path folder) {
        table = TestTable.at(folder).create(1, 1, 2);
    }

    private TableVersion race(Operation mine, Operation... missed) {
        TableVersion base = table.latest();
        Arrays.stream(missed).forEach(table::commit);
        return table.commit(base, mine);
    }

    private void loses(Operation mine, Operation missed, String deed) {
        long culprit = table.latest().version() + 1;
        assertRefused(
                () -> race(mine, missed),
                "VARVE_CONFLICT",
                "version " + culprit + " (",
                deed,
                "safe to run the statement again");
        assertThat(table.latest().version()).isEqualTo(culprit);
    }

    private Append append(int day) {
        return new Append(TestTable.fragments(day));
    }

    private Operation insertingMerge(int day) {
        return new WithExtraReads(new ReadSet(TestTable.day(day), Set.of(ID), Set.of(), true, true), append(day));
    }

    private RowDelta backfill(int column, int... matched) {
        return delta(
                "update",
                List.of(),
                List.of(table.columnFile(table.fragment(0), column, matched)),
                reads(1, ID, column));
    }

    @Test
    void anAppendConflictsWithNoChangeToData() {
        race(append(1), table.update(0, A, 1), table.compact(2), append(1));
        race(append(1), table.overwrite(1, null, false));

        assertThat(table.latest().main().summary().totalRows()).isEqualTo(200);
    }

    @Test
    void writersOfDifferentRowsOfOneFragmentAllCommit() {
        race(table.update(0, A, 1), table.update(0, A, 2), table.delete(0, 3), table.move(0, 2, 4));
        race(table.delete(0, 5), table.delete(0, 6), table.update(0, A, 7));

        assertThat(table.fragment(0).fragment().liveRows()).isEqualTo(96);
        assertThat(table.fragment(0).fragment().files().overlaysOf(A)).hasSize(3);
    }

    @Test
    void writersOfUnrelatedColumnsOfOneRowBothCommit() {
        race(table.update(0, A, 1), table.update(0, B, 1));
        race(backfill(A, 1), table.update(0, B, 1));
        race(table.update(0, B, 1), backfill(A, 1));
        race(table.delete(0, 1), table.update(0, B, 1));

        assertThat(table.latest().version()).isEqualTo(8);
    }

    @Test
    void aTouchedRowMustNotHaveBeenDeletedMovedOrCompacted() {
        loses(table.update(0, A, 1), table.delete(0, 1), "deleted or moved rows of fragment 0");
        loses(table.delete(0, 2, 3), table.delete(0, 3, 4), "deleted or moved rows of fragment 0");
        loses(table.update(0, A, 5), table.move(0, 2, 5), "deleted or moved rows of fragment 0");
        loses(table.delete(0, 6), table.compact(1), "compacted rows of fragment 0");
        loses(table.update(2, A, 1), table.overwrite(2, null, false), "deleted or moved rows of fragment 2");
    }

    @Test
    void aCellThatIsReadOrAssignedMustNotHaveChanged() {
        loses(table.update(0, A, 1, 2), table.update(0, A, 2, 3), "changed `a` in rows of fragment 0");
        RowDelta copiesBToA =
                delta("update", List.of(), List.of(table.overlay(table.fragment(0), A, 7)), reads(1, ID, A, B));
        loses(copiesBToA, table.update(0, B, 7), "changed `b`");
    }

    @Test
    void aMatchedRowCountsEvenIfNoCellOfItDiffered() {
        RowDelta setsWhatIsThere = delta("update", List.of(), List.of(matchedOnly(0)), reads(1, ID, A));

        loses(setsWhatIsThere, table.update(0, A, 1), "changed `a`");
        assertThat(table.commit(setsWhatIsThere).main().rowsChanged()).isFalse();
    }

    @Test
    void aColumnFileCoversEveryRow() {
        loses(backfill(A, 1), table.update(0, A, 50), "changed `a`");
        loses(table.update(0, A, 50), backfill(A, 1), "changed `a`");
    }

    @Test
    void aConditionColumnMustNotHaveChangedWhereTheConditionCouldMatch() {
        race(table.update(0, A, 1), table.update(2, ID, 9));
        loses(
                table.update(0, A, 1),
                table.update(1, ID, 9),
                "changed `id`, which this statement's condition tests, in fragment 1");
        loses(insertingMerge(1), table.update(1, ID, 9), "changed `id`");
    }

    private RowDelta updateThatRead(ReadSet read) {
        return delta("update", List.of(), List.of(table.overlay(table.fragment(0), A, 1)), read);
    }

    @Test
    void rowsThatWereOnlyReadMustStayIfTheResultDependsOnThem() {
        ReadSet joined = new ReadSet(TestTable.day(1), Set.of(ID), Set.of(A), false, true);
        String deed = "deleted or moved rows that this statement could have read, in fragment ";
        race(updateThatRead(joined), table.compact(2));
        race(updateThatRead(joined), table.delete(newestOf(2), 1));
        race(updateThatRead(reads(1, ID, A)), table.delete(0, 2), table.delete(1, 2));

        loses(updateThatRead(joined), table.delete(0, 3), deed + 0);
        loses(updateThatRead(joined), table.move(1, 3, 3), deed + 1);
        RowDelta dropsFragment = new RowDelta(
                OperationKind.DELETE, List.of(), List.of(), List.of(table.fragment(1)), reads(1, ID), RowCounts.NONE);
        loses(updateThatRead(joined), dropsFragment, deed + 1);
    }

    @Test
    void everyChangeToARowChangesItsVersion() {
        int version = MetadataField.UPDATED_AT_VERSION.id();
        race(updateThatRead(reads(1, ID, version)), table.update(0, B, 2));

        loses(updateThatRead(reads(1, ID, version)), table.update(0, B, 1), "changed `_updated_at_version` in rows");
        loses(updateThatRead(reads(1, version)), table.update(1, B, 1), "`_updated_at_version`, which this");
    }

    @Test
    void aCompactionChangesTheFragmentAndPositionThatAConditionTests() {
        for (MetadataField column : List.of(MetadataField.FRAGMENT, MetadataField.POSITION)) {
            ReadSet read = new ReadSet(TestTable.day(2), Set.of(column.id()), Set.of(), false);
            race(delta("delete", List.of(), List.of(), read), table.compact(1));
            loses(delta("delete", List.of(), List.of(), read), table.compact(2), "`_fragment` or `_position`");
        }
    }

    @Test
    void aRowMustNotHaveMovedIntoTheScope() {
        race(table.update(0, A, 1), table.move(2, 3, 1));
        loses(table.update(0, A, 1), table.move(2, 1, 2), "moved or restored rows that this statement could match");
    }

    private RowDelta upsert(int day) {
        return delta(
                "merge",
                TestTable.fragments(day),
                List.of(),
                new ReadSet(TestTable.day(day), Set.of(ID), Set.of(), true));
    }

    @Test
    void anUpdateConflictsWithNewRowsFromAStatementThatReadTheTable() {
        String deed = "added rows that this statement could match";
        race(table.update(0, A, 1), upsert(2), insertingMerge(2), table.overwrite(2, null, true));

        loses(table.update(0, A, 1), upsert(1), deed);
        loses(table.delete(0, 1), insertingMerge(1), deed);
    }

    @Test
    void anUpdateThatMissedAnAppendConflictsWithLaterCommitsThatReliedOnIt() {
        // There is no conflict if the update cannot match the new rows, or the later commit changes only older rows.
        race(table.update(0, A, 1), append(2), upsert(2));
        race(table.update(0, A, 1), append(1), table.update(0, B, 1), table.delete(1, 1), new RewriteManifests(false));

        losesAfterAppend(() -> table.update(newestOf(1), B, 1));
        losesAfterAppend(() -> table.delete(newestOf(2), 1));
        losesAfterAppend(() -> table.overwrite(2, null, true));
        losesAfterAppend(() -> insertingMerge(7));
        losesAfterAppend(() -> delta(
                "merge",
                TestTable.fragments(7),
                List.of(matchedOnly(newestOf(2))),
                upsert(2).read()));
        losesAfterAppend(() -> {
            table.commit(table.compact(2));
            return table.update(newestOf(2), B, 1);
        });
    }

    @Test
    void aLongUpdateOutlastsAStreamOfAppendsAndCorrectionsOfAnotherPartition() {
        TableVersion base = table.latest();
        RowDelta mine = table.update(0, A, 1);
        List<Supplier<Operation>> corrections = List.of(
                () -> table.update(2, B, 1),
                () -> table.delete(2, 2),
                () -> upsert(2),
                () -> table.overwrite(7, null, true));
        for (Supplier<Operation> correction : corrections) {
            table.append(1, 3);
            table.commit(correction.get());
        }

        assertThat(table.commit(base, mine).version()).isEqualTo(9);
    }

    private RowChange matchedOnly(long fragment) {
        FragmentChange nothing =
                new FragmentChange(fragment, new FragmentFiles(List.of(), List.of(), List.of()), Map.of());
        return new RowChange(table.fragment(fragment), nothing, RoaringBitmap.bitmapOf(1), new RoaringBitmap());
    }

    private long newestOf(int day) {
        return table.listing(TestTable.day(day)).fragments().stream()
                .mapToLong(each -> each.fragment().id())
                .max()
                .orElseThrow();
    }

    /** Checks that an update of day 1 fails after it misses an append to days 1 and 2, and then the rival's commit. */
    private void losesAfterAppend(Supplier<Operation> rival) {
        TableVersion base = table.latest();
        RowDelta mine = table.update(0, A, 1);
        long append = table.append(1, 2).version();
        long culprit = table.commit(rival.get()).version();
        assertRefused(
                () -> table.commit(base, mine),
                "VARVE_CONFLICT",
                "version " + culprit + " (",
                "may have relied on version " + append);
    }

    @Test
    void aCompactionMustNotLoseTheVersionOfAnUpdateThatChangedNoCell() {
        RowChange cells = table.overlay(table.fragment(0), A, 1);
        Overlay overlay = cells.change().files().overlays().get(0);
        DataFile noColumns = DataFile.plain(
                overlay.file().path(),
                overlay.coverage().length(),
                overlay.coverage(),
                List.of(),
                DataFile.INHERITED,
                true);
        FragmentFiles mark =
                new FragmentFiles(List.of(), List.of(new Overlay(noColumns, overlay.coverage(), 1)), List.of());
        RowChange change =
                new RowChange(cells.target(), new FragmentChange(0, mark, Map.of()), cells.touched(), cells.moved());

        loses(
                table.compact(1),
                delta("update", List.of(), List.of(change), reads(1, ID, A)),
                "changed `_updated_at_version`");
    }

    @Test
    void onlyStatementsThatInsertOrOverwriteConflictWithPlainAppends() {
        race(table.update(0, A, 1), append(1), new Import(TestTable.fragments(1), 0), append(1));
        race(insertingMerge(1), append(2), table.compact(1));
        loses(insertingMerge(1), append(1), "added rows that this statement could match");
        loses(table.overwrite(1, null, true), append(1), "added rows");
        loses(table.overwrite(7, null, true), table.overwrite(7, null, true), "added rows");
    }

    @Test
    void snapshotIsolationIgnoresNewRowsAndNothingElse() {
        table.commit(table.alter(edit -> edit.setProperty("isolation-level", "snapshot")));
        race(insertingMerge(1), append(1));
        race(table.overwrite(1, null, true), append(1));
        race(table.update(2, B, 1), append(2), upsert(2));

        assertThat(table.listing(TestTable.day(1)).fragments()).hasSize(2);
        loses(table.update(2, A, 1), table.update(2, A, 1), "changed `a`");
    }

    @Test
    void anOverwriteRetiresChangesThatItDidNotRead() {
        TableVersion version = race(table.overwrite(1, null, false), table.update(0, A, 1));

        assertThat(table.store.manifests(version.main()))
                .extracting(ManifestFile::content)
                .containsOnly(ManifestFile.Content.DATA);
        loses(table.overwrite(2, null, false), table.compact(2), "compacted");
    }

    @Test
    void copiedRowsMustNotHaveChangedInAnyColumn() {
        race(table.move(0, 2, 1), table.update(0, B, 2));
        loses(table.move(0, 2, 3), table.update(0, B, 3), "changed `b`");
        loses(table.compact(1), table.update(1, B, 99), "changed `b`");
        loses(table.compact(1), table.delete(1, 0), "deleted or moved");
        loses(table.compact(1), table.compact(1), "compacted");

        TableVersion base = table.latest();
        Rewrite compaction = table.compact(2);
        table.commit(table.alter(edit ->
                edit.addColumn(List.of(), Field.optional(0, "c", Type.of(Type.Kind.LONG)), new ColumnPosition.Last())));
        table.commit(table.update(2, B + 1, 0));
        assertRefused(() -> table.commit(base, compaction), "VARVE_CONFLICT", "changed `c`");
    }

    @Test
    void maintenanceThatKeepsPositionsDisturbsNobody() {
        table.commit(table.update(0, A, 1));
        race(table.update(0, A, 1), table.fold(0, A), new RewriteManifests(false));
        table.commit(table.update(1, A, 1));
        race(table.compact(1), table.fold(1, A), append(1));

        assertThat(table.latest().main().summary().totalRows()).isEqualTo(400);
    }

    @Test
    void aFoldLosesToAnotherFoldOrARollback() {
        table.commit(table.update(0, A, 1));
        assertRefused(
                () -> race(table.fold(0, A), table.fold(0, A)), "VARVE_CONFLICT", "rewrote or rolled back fragment 0");
        table.commit(table.update(1, A, 1));
        assertRefused(() -> race(table.fold(1, A), new Rollback(0)), "VARVE_CONFLICT", "fragment 1");
    }

    @Test
    void aChangeIsSeenEvenAfterItWasFoldedIntoAManifest() {
        assertRefused(
                () -> race(table.update(0, A, 1), table.update(0, A, 1), new RewriteManifests(false), append(5)),
                "version 1 (update",
                "`a`");
    }

    @Test
    void aRollbackOrFastForwardCountsAsAllThatItChanges() {
        table.commit(table.update(0, A, 1));
        loses(table.update(0, A, 1), new Rollback(0), "changed `a`");
        table.commit(table.delete(0, 2));
        loses(table.update(1, A, 1), new Rollback(0), "restored deleted rows of fragment 0");

        table.commit(new CreateRef("audit", Ref.Kind.BRANCH, table.latest().version()));
        table.commitTo("audit", table.update(0, B, 5));
        table.commitTo("audit", append(9));
        loses(table.update(0, B, 5), new FastForward("audit"), "changed `b`");
    }

    @Test
    void commitsToAnotherBranchAreNoConflict() {
        TableVersion base = table.commit(new CreateRef("audit", Ref.Kind.BRANCH, 0));
        RowDelta mine = table.update(0, A, 1);
        table.commitTo("audit", table.update(0, A, 1));

        assertThat(table.commit(base, mine).main().parentId()).isZero();
    }

    @Test
    void missedCommitsThatHaveExpiredFailAllButAnAppend() {
        assertRefused(
                () -> race(table.update(0, A, 1), append(5), append(5), new RaiseFloor(2)),
                "VARVE_CONFLICT",
                "expired");
        assertThat(race(append(1), append(5), append(5), new RaiseFloor(5)).version())
                .isEqualTo(7);
    }

    @Test
    void concurrentIncrementsOfOneCellEachSeeTheLast() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(4);
        Map<Long, Integer> overlaysSeen = new ConcurrentHashMap<>();
        List<Future<?>> runs = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            runs.add(threads.submit(() -> {
                TableVersion base = table.latest();
                LiveFragment target = FragmentListing.of(table.store, base.main(), ScanScope.ALL)
                        .fragments()
                        .get(0);
                try {
                    TableVersion landed = table.commit(
                            base, delta("update", List.of(), List.of(table.overlay(target, A, 1)), reads(1, ID, A)));
                    overlaysSeen.put(
                            landed.version(),
                            target.fragment().files().overlays().size());
                } catch (VarveException e) {
                    assertThat(e.code()).isEqualTo("VARVE_CONFLICT");
                }
            }));
        }
        for (Future<?> run : runs) {
            run.get();
        }
        threads.shutdown();

        assertThat(overlaysSeen)
                .isNotEmpty()
                .allSatisfy((version, seen) -> assertThat(seen + 1L).isEqualTo(version));
        assertThat(table.fragment(0).fragment().files().overlays()).hasSize(overlaysSeen.size());
    }
}
