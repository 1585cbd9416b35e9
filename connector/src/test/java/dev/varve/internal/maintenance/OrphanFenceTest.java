package dev.varve.internal.maintenance;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.TestTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateTable;
import dev.varve.internal.commit.operations.ReplaceTable;
import dev.varve.internal.commit.operations.Rewrite;
import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.OrphanFence;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.codec.VersionFile;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.types.Micros;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Orphan removal during concurrent writes, with a cut-off so late that age protects no file. */
class OrphanFenceTest {
    @TempDir
    Path folder;

    /** Writes the files of an operation, and returns it uncommitted. */
    private static Operation begin(TestTable table, String kind) {
        LiveFragment first = table.fragment(0);
        return switch (kind) {
            case "append" -> new Append(List.of(table.written(2, false)));
            case "delete" -> table.delete(0, 1);
            case "replace" -> new ReplaceTable(table.latest().definition(), List.of(table.written(2, false)));
            case "compact" ->
                new Rewrite(
                        List.of(new Rewrite.Compaction(List.of(first), List.of(table.written(1, true)))), List.of());
            case "fold" ->
                new Rewrite(
                        List.of(),
                        List.of(new Rewrite.Fold(
                                first,
                                new FragmentFiles(List.of(table.written(1, true).file()), List.of(), List.of()),
                                Map.of())));
            default -> new RewriteManifests(false);
        };
    }

    @ParameterizedTest
    @ValueSource(strings = {"append", "delete", "replace", "compact", "fold"})
    void aWriterWhoseFilesWereRemovedFailsEvenFromANewerBase(String kind) {
        StoredTable stored = new StoredTable(folder);
        Operation operation = begin(stored.table, kind);
        assertThat(OrphanFiles.remove(stored.watched, Instant.MAX)).hasSize(1);
        stored.commit(new Append(TestTable.fragments(3)));

        assertRefused(() -> stored.table.commit(operation), "VARVE_CONFLICT", "remove_orphan_files");

        stored.table.commit(begin(stored.table, kind));
        stored.assertExact();
    }

    @ParameterizedTest
    @ValueSource(strings = {"append", "manifests"})
    void aRemovalAtAnyMomentOfACommitLeavesTheTableWhole(String kind) {
        Set<Boolean> outcomes = atEachCall((stored, interruption) -> {
            stored.commit(new Append(TestTable.fragments(3)));
            Operation operation = begin(stored.table, kind);
            interruption.accept(() -> OrphanFiles.remove(stored.table.store, Instant.MAX));
            return commits(new TestTable(stored.watched), operation);
        });
        assertThat(outcomes).contains(true).hasSize(kind.equals("append") ? 2 : 1);
    }

    @Test
    void aCommitAtAnyMomentOfARemovalLeavesTheTableWhole() {
        Set<Boolean> outcomes = atEachCall((stored, interruption) -> {
            Operation operation = begin(stored.table, "append");
            AtomicBoolean committed = new AtomicBoolean();
            interruption.accept(() -> committed.set(commits(stored.table, operation)));
            OrphanFiles.remove(stored.watched, Instant.MAX);
            return committed.get();
        });
        assertThat(outcomes).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void aStreamWithAnOldBaseGoesOnAfterARemovalAtNoExtraCost() {
        StoredTable stored = new StoredTable(folder);
        TestTable stream = new TestTable(stored.watched);
        TableVersion base = stream.latest();
        Supplier<List<String>> batch = () -> {
            Operation append = begin(stored.table, "append");
            stream.live();
            stored.storage.calls.clear();
            stream.commit(base, append);
            return stored.storage.calls.stream()
                    .map(call -> call.replaceAll("[0-9]+", "n"))
                    .sorted()
                    .toList();
        };
        List<String> usual = batch.get();

        begin(stored.table, "append");
        assertThat(OrphanFiles.remove(stored.table.store, Instant.MAX)).hasSize(1);

        assertThat(batch.get()).isEqualTo(usual);
        stored.assertExact();
    }

    @Test
    void theDefaultAgeStopsNoRunningWriter() throws IOException {
        StoredTable stored = new StoredTable(folder);
        Path orphan = folder.resolve(stored.table.written(2, false).file().path());
        Files.setLastModifiedTime(orphan, FileTime.from(Instant.EPOCH));
        Operation running = begin(stored.table, "append");

        assertThat(OrphanFiles.remove(stored.watched, Instant.now().minus(OrphanFiles.DEFAULT_AGE)))
                .hasSize(1);

        stored.table.commit(running);
        stored.assertExact();
    }

    @Test
    void aNewTableIsNotCreatedWithoutItsFiles() throws IOException {
        TestTable table = TestTable.at(folder);
        NewFragment lost = table.written(1, false);
        Files.delete(folder.resolve(lost.file().path()));

        assertRefused(
                () -> table.commit(null, new CreateTable(TestTable.definition(), List.of(lost))),
                "VARVE_CONFLICT",
                lost.file().path());
        assertThat(table.store.exists()).isFalse();
    }

    @Test
    void aRemovalStillCountsAfterAWriterThatDropsTheFence() throws IOException {
        StoredTable stored = new StoredTable(folder);
        Operation removed = begin(stored.table, "append");
        OrphanFiles.remove(stored.watched, Instant.MAX);
        Operation intact = begin(stored.table, "append");
        stored.commit(new Append(TestTable.fragments(3)));
        restateFence(stored.table.latest(), null);
        stored.commit(new Append(TestTable.fragments(3)));

        assertRefused(() -> stored.table.commit(removed), "VARVE_CONFLICT", "was deleted");
        stored.table.commit(intact);
        stored.assertExact();
    }

    @Test
    void aClockThatRunsAheadStopsNoLaterWriter() throws IOException {
        StoredTable stored = new StoredTable(folder);
        long nextYear = Micros.of(Instant.now().plus(Duration.ofDays(365)));
        String early = "data/" + new UUID(0x8000, Long.MIN_VALUE | nextYear) + ".parquet";
        stored.watched.files().write(early, new byte[1]);
        assertThat(OrphanFiles.remove(stored.watched, Instant.MAX)).isEmpty();

        restateFence(stored.table.latest(), new OrphanFence(nextYear, 0));
        assertThat(stored.table.commit(begin(stored.table, "append")).version()).isEqualTo(1);
    }

    private void restateFence(TableVersion old, OrphanFence fence) throws IOException {
        Files.write(
                folder.resolve(TablePaths.versionFile(old.version())),
                VersionFile.encode(new TableVersion(
                        old.formatVersion(),
                        old.readerFeatures(),
                        old.writerFeatures(),
                        old.uuid(),
                        old.version(),
                        old.commitUuid(),
                        old.committedAt(),
                        old.generation(),
                        old.definition(),
                        old.refs(),
                        old.exports(),
                        fence)));
    }

    private static boolean commits(TestTable table, Operation operation) {
        Throwable failure = catchThrowable(() -> table.commit(operation));
        if (failure != null) {
            assertThat(failure).hasMessageContaining("VARVE_CONFLICT");
        }
        return failure == null;
    }

    /** Runs a race once for each storage call that it makes, with its interruption just before that call. */
    private Set<Boolean> atEachCall(BiFunction<StoredTable, Consumer<Runnable>, Boolean> race) {
        Set<Boolean> outcomes = new HashSet<>();
        for (int moment = 0; ; moment++) {
            StoredTable stored = new StoredTable(folder.resolve("t" + moment));
            AtomicInteger left = new AtomicInteger(moment);
            outcomes.add(race.apply(
                    stored,
                    interruption -> stored.storage.script = (call, done) -> {
                        if (!done && left.getAndDecrement() == 0) {
                            interruption.run();
                        }
                    }));
            assertThat(StoredTable.faults(stored.table.store))
                    .as("moment %d", moment)
                    .isEmpty();
            if (left.get() >= 0) {
                return outcomes;
            }
        }
    }
}
