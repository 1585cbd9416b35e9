package dev.varve.internal.maintenance;

import static dev.varve.Refusals.assertRefused;
import static dev.varve.internal.maintenance.StoredTable.EVERYTHING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.VarveException;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.TestTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateRef;
import dev.varve.internal.commit.operations.DeleteRef;
import dev.varve.internal.commit.operations.PinExport;
import dev.varve.internal.commit.operations.Rollback;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.TableVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotExpiryTest {
    @TempDir
    Path folder;

    private StoredTable stored(String name) {
        return new StoredTable(folder.resolve(name)).withHistory();
    }

    @Test
    void deletesWhatOnlyExpiredVersionsReachAndThenHasNothingToDo() {
        StoredTable stored = stored("t");
        SnapshotExpiry.Result preview = SnapshotExpiry.preview(stored.watched, EVERYTHING);
        assertThat(stored.storage.calls).allMatch(call -> call.matches("(open|exists|list) .*"));

        SnapshotExpiry.Result result = SnapshotExpiry.run(stored.watched, EVERYTHING);

        assertThat(result)
                .isEqualTo(preview)
                .extracting(
                        SnapshotExpiry.Result::floor, SnapshotExpiry.Result::versions, SnapshotExpiry.Result::dataFiles)
                .containsExactly(4L, 4, 3);
        stored.assertExact();
        assertThat(SnapshotExpiry.run(stored.watched, EVERYTHING).versions()).isZero();
        assertThat(stored.table.latest().version()).isEqualTo(5);
    }

    @Test
    void keepsWhatTagsBranchesAndExportsReachUntilTheyGo() {
        for (List<Operation> holdAndRelease : List.of(
                List.<Operation>of(new CreateRef("r", Ref.Kind.TAG, 1), new DeleteRef("r", Ref.Kind.TAG)),
                List.<Operation>of(new CreateRef("r", Ref.Kind.BRANCH, 1), new DeleteRef("r", Ref.Kind.BRANCH)),
                List.<Operation>of(new PinExport("r", 1L), new PinExport("r", null)))) {
            StoredTable stored = stored(UUID.randomUUID().toString());
            stored.commit(holdAndRelease.get(0));
            assertThat(SnapshotExpiry.run(stored.watched, EVERYTHING).dataFiles())
                    .isEqualTo(1);
            stored.assertExact();

            stored.commit(holdAndRelease.get(1));
            assertThat(SnapshotExpiry.run(stored.watched, EVERYTHING).dataFiles())
                    .isEqualTo(2);
            stored.assertExact();
        }
    }

    @Test
    void theRetentionKeepsTheVersionThatWasCurrentAtItsStart() {
        StoredTable stored = stored("t");
        TableVersion head = stored.table.latest();
        Instant justAfterTwo = Instant.EPOCH.plus(stored.watched.read(2).committedAt() + 1, ChronoUnit.MICROS);

        assertThat(HistoryPolicy.DEFAULT.floor(stored.watched, head, 0, justAfterTwo.plus(Duration.ofDays(7))))
                .isEqualTo(2);
        assertThat(HistoryPolicy.DEFAULT.floor(stored.watched, head, 0, Instant.now()))
                .isZero();
        assertThat(new HistoryPolicy(justAfterTwo, 1).floor(stored.watched, head, 0, Instant.now()))
                .isEqualTo(3);
        assertThat(new HistoryPolicy(justAfterTwo, 4).floor(stored.watched, head, 0, Instant.now()))
                .isEqualTo(1);
        assertThat(new HistoryPolicy(justAfterTwo, 99).floor(stored.watched, head, 2, Instant.now()))
                .isEqualTo(2);
    }

    @Test
    void theNextExpiryFinishesOneThatCrashedAtAnyCall() {
        for (int fatal = 0; ; fatal++) {
            StoredTable stored = stored("t" + fatal);
            AtomicInteger left = new AtomicInteger(fatal);
            stored.storage.script = (call, done) -> {
                if (!done && left.getAndDecrement() <= 0) {
                    throw new IOException("crashed");
                }
            };
            Throwable crash = catchThrowable(() -> SnapshotExpiry.run(stored.watched, EVERYTHING));

            assertThat(StoredTable.faults(stored.table.store)).isEmpty();
            SnapshotExpiry.run(stored.table.store, EVERYTHING);
            assertThat(OrphanFiles.remove(stored.table.store, Instant.MAX))
                    .allMatch(file -> file.path().endsWith(".tmp"));
            stored.assertExact();
            if (crash == null) {
                assertThat(fatal).isGreaterThan(30);
                return;
            }
            assertThat(crash).isInstanceOf(VarveException.class);
        }
    }

    /**
     * Runs a concurrent operation before each storage call of the expiry in turn. The operation either succeeds, or
     * fails because its snapshot has expired.
     */
    @ParameterizedTest
    @ValueSource(strings = {"tag", "rollback", "append", "expire", "orphans"})
    void aRivalAtAnyMomentLosesNothing(String rival) {
        Set<Boolean> outcomes = new HashSet<>();
        for (int moment = 0; ; moment++) {
            StoredTable stored = stored("t" + moment);
            AtomicInteger left = new AtomicInteger(moment);
            stored.storage.script = (call, done) -> {
                if (!done && left.getAndDecrement() == 0) {
                    outcomes.add(compete(stored, rival));
                }
            };

            SnapshotExpiry.run(stored.watched, new HistoryPolicy(EVERYTHING.olderThan(), 2));

            stored.assertExact();
            if (left.get() >= 0) {
                assertThat(outcomes).contains(true).hasSize(rival.matches("tag|rollback") ? 2 : 1);
                return;
            }
        }
    }

    private static boolean compete(StoredTable stored, String rival) {
        try {
            switch (rival) {
                case "tag" -> stored.table.commit(new CreateRef("old", Ref.Kind.TAG, 1));
                case "rollback" -> stored.table.commit(new Rollback(1));
                case "append" -> stored.commit(new Append(TestTable.fragments(3)));
                case "expire" -> SnapshotExpiry.run(stored.table.store, EVERYTHING);
                default ->
                    assertThat(OrphanFiles.find(stored.table.store, Instant.MAX))
                            .allMatch(file -> file.path().endsWith(".tmp"));
            }
            return true;
        } catch (VarveException late) {
            assertThat(late.code()).isEqualTo("VARVE_VERSION_EXPIRED");
            return false;
        }
    }

    @Test
    void aTagThatHasLookedAtItsSnapshotButNotCommittedFailsIfExpiryGetsInFirst() {
        StoredTable stored = stored("t");
        stored.storage.once(
                "write metadata/5.json.*", false, (call, done) -> SnapshotExpiry.run(stored.table.store, EVERYTHING));

        assertRefused(
                () -> new TestTable(stored.watched).commit(new CreateRef("old", Ref.Kind.TAG, 1)),
                "VARVE_VERSION_EXPIRED");

        stored.assertExact();
    }

    @Test
    void neverDeletesAnImportedFile() throws IOException {
        StoredTable stored = stored("t");
        Path imported = Files.writeString(folder.resolve("imported.parquet"), "rows");
        stored.importFile(imported.toString(), 4);
        stored.commit(stored.table.overwrite(9, "hash", false));

        SnapshotExpiry.run(stored.watched, EVERYTHING);

        assertThat(imported).exists();
        stored.assertExact();
    }

    @Test
    void deletesNothingIfAKeptManifestIsUnreadable() throws IOException {
        StoredTable stored = stored("t");
        String manifest = stored.watched
                .manifests(stored.table.latest().main())
                .get(0)
                .file()
                .path();
        Files.delete(stored.folder.resolve(manifest));

        assertRefused(() -> SnapshotExpiry.run(stored.watched, EVERYTHING), "VARVE_MISSING_FILE", manifest);
        assertRefused(() -> OrphanFiles.remove(stored.watched, Instant.MAX), "VARVE_MISSING_FILE", manifest);

        assertThat(stored.storage.calls).noneMatch(call -> call.startsWith("delete"));
    }

    @Test
    void sparesTheVersionsOfATableThatIsCreatedInItsPlace() {
        StoredTable stored = stored("t");
        AtomicReference<StoredTable> successor = new AtomicReference<>();
        AtomicBoolean deleting = new AtomicBoolean();
        stored.storage.script = (call, done) -> {
            if (call.endsWith(".list") && call.startsWith("delete")) {
                deleting.set(true);
            } else if (deleting.getAndSet(false)) {
                Files.move(stored.folder, folder.resolve("dropped"));
                successor.set(stored("t"));
            }
        };

        assertRefused(() -> SnapshotExpiry.run(stored.watched, EVERYTHING), "VARVE_TABLE_REPLACED");

        successor.get().assertExact();
    }
}
