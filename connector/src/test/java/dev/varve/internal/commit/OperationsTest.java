package dev.varve.internal.commit;

import static dev.varve.Refusals.assertRefused;
import static dev.varve.internal.commit.TestTable.A;
import static dev.varve.internal.commit.TestTable.B;
import static dev.varve.internal.commit.TestTable.ID;
import static dev.varve.internal.commit.TestTable.TS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.Overwrite;
import dev.varve.internal.commit.operations.Rewrite;
import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.commit.operations.RowDelta;
import dev.varve.internal.config.ColumnPosition;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.CommitNote;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.RowChange;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.metadata.SnapshotSummary;
import dev.varve.internal.metadata.SnapshotSummary.ChangedRows;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.table.EmptyPartitionRecord;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperationsTest {
    private TestTable table;

    @BeforeEach
    void place(@TempDir Path folder) {
        table = TestTable.at(folder);
    }

    @Test
    void anEmptyTableHasASnapshotWithoutManifests() {
        TableVersion created = table.create().latest();

        assertThat(created.version()).isZero();
        assertThat(created.definition()).isEqualTo(TestTable.definition());
        assertThat(created.main().parentId()).isNull();
        assertThat(table.listing(ScanScope.ALL)).isEqualTo(new FragmentListing(List.of(), List.of(), 0, 0, 0));
    }

    @Test
    void addedFragmentsTakeTheirNumbersFromTheCommitThatLands() {
        TableVersion base = table.create(1).latest();
        table.append(2, 3);
        TableVersion version = table.commit(base, new Append(TestTable.fragments(4, 5)));

        long time = version.committedAt();
        LiveFragment last = table.fragment(4);
        assertThat(version).isEqualTo(table.latest());
        assertThat(last.fragment().lineage()).isEqualTo(new RowLineage(400, 2, 2, time, List.of()));
        assertThat(last.fragment().files().data().get(0).dataVersion()).isEqualTo(2);
        assertThat(last.placement().insertTime()).isEqualTo(new TimeRange(time, time));
        assertThat(List.of(last.contentVersion(), last.updated())).containsExactly(2L, time);
        assertThat(last.stats(A, A)).contains(TestTable.stats(0, 99, 100));
        assertThat(version.definition().counters()).isEqualTo(new IdCounters(B, 1000, 5, 500));
        assertThat(version.main().summary())
                .isEqualTo(new SnapshotSummary(
                        null, new ChangedRows(200, 0, 0, 0), 500, 5, List.of(), false, CommitNote.NONE));
    }

    @Test
    void anUpdateRewritesNoManifestAndWidensOnlyItsColumn() {
        List<ManifestFile> before =
                table.store.manifests(table.create(1, 2).latest().main());
        TableVersion version = table.commit(table.update(0, A, 5, 6));

        LiveFragment updated = table.fragment(0);
        assertThat(table.store.manifests(version.main())).containsAll(before).hasSize(2);
        assertThat(updated.fragment().files().overlaysOf(A))
                .extracting(overlay -> overlay.file().dataVersion())
                .containsExactly(1L);
        assertThat(updated.stats(A, A)).contains(TestTable.stats(0, 500, 102).inexact());
        assertThat(updated.stats(B, B)).contains(TestTable.stats(0, 99, 100));
        assertThat(updated.certificate().orElseThrow().fields()).containsExactly(TS);
        assertThat(updated.contentVersion()).isEqualTo(1);
        assertThat(table.fragment(1).contentVersion()).isZero();
        assertThat(version.main().summary())
                .isEqualTo(new SnapshotSummary(
                        null, new ChangedRows(0, 2, 0, 0), 200, 2, List.of(A), false, CommitNote.NONE));
    }

    @Test
    void statisticsMeanTheSameBeforeAndAfterChangesAreFoldedIn() {
        table.create(1);
        table.commit(table.alter(edit ->
                edit.addColumn(List.of(), Field.optional(0, "c", Type.of(Type.Kind.LONG)), new ColumnPosition.Last())));
        int added = B + 1;
        assertThat(table.fragment(0).stats(added, added)).contains(ColumnStats.allNull(100));
        table.commit(table.update(0, added, 1));
        table.commit(TestTable.delta(
                "update", List.of(), List.of(table.columnFile(table.fragment(0), A, 1)), TestTable.reads(1, ID)));
        RowChange measured = table.overlay(table.fragment(0), B, 2);
        RowChange unmeasured = new RowChange(
                measured.target(),
                new FragmentChange(0, measured.change().files(), Map.of()),
                measured.touched(),
                measured.moved());
        table.commit(TestTable.delta("update", List.of(), List.of(unmeasured), TestTable.reads(1, ID)));
        table.commit(table.delete(0, 9));
        LiveFragment attached = table.fragment(0);
        table.commit(new RewriteManifests(false));

        assertThat(table.store.manifests(table.latest().main())).hasSize(1);
        for (LiveFragment fragment : List.of(attached, table.fragment(0))) {
            assertThat(fragment.fragment()).isEqualTo(attached.fragment());
            assertThat(fragment.stats(added, added))
                    .contains(new ColumnStats(Value.of(500), Value.of(500), 1, 100, 0, false));
            assertThat(fragment.stats(A, A))
                    .contains(TestTable.stats(700, 700, 100).inexact());
            assertThat(fragment.stats(B, B)).isEmpty();
            assertThat(fragment.stats(ID, ID))
                    .contains(TestTable.stats(0, 99, 100).inexact());
            assertThat(fragment.stats(MetadataField.ROW_ID.id(), MetadataField.ROW_ID.id()))
                    .isEmpty();
            assertThat(fragment.certificate().orElseThrow().fields()).containsExactly(TS);
            assertThat(fragment.contentVersion()).isEqualTo(5);
        }
    }

    @Test
    void aFragmentEmptiedByTwoDeletesIsRemovedWithItsChangesAndLeavesARemovalEntry() {
        TableVersion base = table.create(1, 2).latest();
        RowDelta upper = table.delete(0, IntStream.range(50, 100).toArray());
        table.commit(table.delete(0, IntStream.range(0, 50).toArray()));
        TableVersion version = table.commit(base, upper);

        assertThat(table.live()).extracting(live -> live.fragment().id()).containsExactly(1L);
        assertThat(table.store.manifests(version.main()))
                .extracting(ManifestFile::content)
                .containsOnly(ManifestFile.Content.DATA);
        assertThat(version.main().summary())
                .isEqualTo(new SnapshotSummary(
                        null, new ChangedRows(0, 0, 50, 0), 100, 1, List.of(), false, CommitNote.NONE));
        assertThat(table.listing(ScanScope.ALL).empties())
                .extracting(EmptyPartitionRecord::contentVersion, EmptyPartitionRecord::computed)
                .containsExactly(tuple(2L, false));
    }

    @Test
    void aPartitionIsComputedAndEmptyUntilItIsWrittenToOrTruncated() {
        table.create(1);
        table.commit(table.overwrite(1, "h1", false));
        table.commit(table.overwrite(2, "h2", false));
        assertThat(table.listing(ScanScope.ALL).empties())
                .extracting(empty -> empty.sourceDataHash().orElseThrow(), EmptyPartitionRecord::computed)
                .containsExactlyInAnyOrder(tuple("h1", true), tuple("h2", true));

        table.append(1);
        assertThat(table.listing(ScanScope.ALL).empties())
                .extracting(EmptyPartitionRecord::sourceDataHash)
                .containsExactly(Optional.of("h2"));

        table.commit(new Overwrite(
                List.of(),
                table.live(),
                List.of(),
                List.of(),
                Overwrite.sameHash(null),
                new Overwrite.Condition(ScanScope.ALL, Set.of())));
        assertThat(table.listing(ScanScope.ALL).empties())
                .extracting(EmptyPartitionRecord::sourceDataHash, EmptyPartitionRecord::computed)
                .containsExactly(tuple(Optional.empty(), false), tuple(Optional.empty(), false));

        table.commit(new RewriteManifests(true));
        assertThat(table.latest().main().manifestList()).isNull();
    }

    @Test
    void compactionKeepsTheHashAndContentVersionButAnUpdateClearsTheHash() {
        table.create();
        TableVersion written = table.commit(table.overwrite(1, "h", true));
        TableVersion compacted = table.commit(table.compact(1));

        LiveFragment output = table.fragment(1);
        assertThat(compacted.main().rowsChanged()).isFalse();
        assertThat(output.sourceDataHash()).contains("h");
        assertThat(List.of(output.contentVersion(), output.updated())).containsExactly(1L, written.committedAt());
        assertThat(output.fragment().lineage().spilled()).containsExactly(MetadataField.ROW_ID.id());
        assertThat(table.listing(ScanScope.ALL).empties()).isEmpty();

        table.commit(table.update(1, A, 0));
        assertThat(table.fragment(1).sourceDataHash()).isEmpty();
    }

    @Test
    void anUpdateThatCommitsDuringAFoldStaysOnTop() {
        table.create(1);
        table.commit(table.update(0, A, 1));
        TableVersion base = table.commit(table.update(0, A, 2));
        Rewrite fold = table.fold(0, A);
        table.commit(table.update(0, A, 3));
        table.commit(table.delete(0, 4));
        table.commit(base, fold);

        LiveFragment folded = table.fragment(0);
        FragmentFiles files = folded.fragment().files();
        assertThat(files.base(A).orElseThrow().dataVersion()).isEqualTo(2);
        assertThat(files.overlays())
                .isEqualTo(files.overlaysOf(A))
                .extracting(overlay -> overlay.file().dataVersion())
                .containsExactly(3L);
        assertThat(folded.fragment().liveRows()).isEqualTo(99);
        assertThat(folded.fragment().lineage().spilled()).containsExactly(MetadataField.UPDATED_AT_VERSION.id());
        assertThat(folded.stats(A, A)).contains(TestTable.stats(0, 500, 103).inexact());
        assertThat(folded.contentVersion()).isEqualTo(4);
    }

    @Test
    void aFoldMakesItsColumnsStatisticsExactAgain() {
        table.create(1).commit(table.update(0, A, 1));
        table.commit(table.fold(0, A));

        assertThat(table.fragment(0).stats(A, A)).contains(TestTable.stats(1, 500, 100));
        assertThat(table.fragment(0).certificate().orElseThrow().fields()).containsExactly(TS);
    }

    @Test
    void aTransactionIsAppliedOnceEvenIfItsTwinLandedAfterTheBase() {
        TableVersion base = table.create(1).latest();
        Overwrite twin = table.overwrite(1, null, true);
        LongFunction<CommitContext> batch = number -> new CommitContext("main", "app-1", "job", number);

        assertThat(Committer.commit(table.store, base, table.overwrite(1, null, true), batch.apply(7))
                        .applied())
                .isTrue();
        assertThat(Committer.commit(table.store, base, twin, batch.apply(7)))
                .isEqualTo(new CommitResult(table.latest(), false));
        assertThat(Committer.commit(table.store, base, new Append(TestTable.fragments(2)), batch.apply(6))
                        .applied())
                .isFalse();
        assertThat(table.latest().version()).isEqualTo(1);
        assertThat(Committer.commit(table.store, base, new Append(List.of()), batch.apply(8))
                        .version()
                        .transactions())
                .isEqualTo(Map.of("job", 8L));
    }

    @Test
    void aCommitThatWouldBreakTheFormatIsRefused() {
        table.create(1);
        FragmentPlacement unknownSpec = new FragmentPlacement(9, List.of(), new TimeRange(0, 1), null);
        Rewrite.Compaction losesRows =
                new Rewrite.Compaction(table.live(), List.of(TestTable.newFragment(TestTable.placement(1), 99, true)));
        Rewrite.Compaction losesLineage = new Rewrite.Compaction(table.live(), TestTable.fragments(1));

        assertRefused(
                () -> table.commit(new Append(List.of(TestTable.newFragment(unknownSpec, 1, false)))),
                "VARVE_INVALID_COMMIT",
                "spec 9");
        assertRefused(
                () -> table.commit(new Append(List.of(TestTable.newFragment(TestTable.placement(1), -1, false)))),
                "negative");
        assertRefused(() -> table.commit(new Rewrite(List.of(losesRows), List.of())), "100 rows by 99");
        assertRefused(() -> table.commit(new Rewrite(List.of(losesLineage), List.of())), "lineage");
        assertRefused(() -> table.commit(table.delete(0, IntStream.range(0, 101).toArray())), "deletes 101 rows");
        assertThat(table.latest().version()).isZero();
    }
}
