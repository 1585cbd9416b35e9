package dev.varve.internal.commit;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.RaiseFloor;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.ScriptedStorage;
import dev.varve.internal.storage.ScriptedStorage.Kind;
import dev.varve.internal.storage.TableStore;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits and caches on file systems that mimic the object stores. */
class ObjectStoreCommitTest {
    @TempDir
    Path folder;

    private Path root() {
        return folder.resolve("t");
    }

    /** The same table under another name, which shares no cache with the first, as another process would not. */
    private TestTable otherProcess() {
        return new TestTable(new ScriptedStorage(Kind.HDFS, root()).store());
    }

    private static List<String> commitIds(TableStore store) {
        TableVersion head = store.latest();
        return store.history(head)
                .range(0, head.version())
                .map(TableVersion::commitUuid)
                .toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"S3", "ABFS", "GCS"})
    void concurrentAppendsAllCommit(Kind kind) {
        TestTable table = new TestTable(new ScriptedStorage(kind, root()).store()).create();

        IntStream.range(0, 6)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 5).forEach(i -> table.append(writer)),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(table.latest().version()).isEqualTo(30);
        assertThat(table.live()).hasSize(30);
    }

    @Test
    void azureWithoutAHierarchicalNamespaceNeedsASingleWriter() {
        otherProcess().create();

        assertRefused(
                () -> new TestTable(new ScriptedStorage(Kind.FLAT_ABFS, root()).store()).append(1),
                "VARVE_UNSAFE_STORAGE",
                "hierarchical");
    }

    @Test
    void anInterruptLeavesNoPartialVersionOnGcs() {
        ScriptedStorage storage = new ScriptedStorage(Kind.GCS, root());
        TestTable table = new TestTable(storage.store()).create();
        Thread committer = Thread.currentThread();
        storage.once(storage.publishing(), false, (call, done) -> committer.interrupt());

        catchThrowable(() -> table.append(1));
        Thread.interrupted();

        assertThat(otherProcess().live()).hasSize(1);
    }

    @Test
    void aGlanceSeesEachCommitOfAnotherProcessEvenIfItsHintIsLost() throws IOException {
        TableStore store = new ScriptedStorage(Kind.S3, root()).store();
        new TestTable(store).create(1);
        Path hint = root().resolve("metadata/hint.json");

        otherProcess().append(2);
        assertThat(store.glanceAtLatest().orElseThrow().version()).isEqualTo(1);

        byte[] oldHint = Files.readAllBytes(hint);
        otherProcess().append(3);
        Files.write(hint, oldHint);
        assertThat(store.glanceAtLatest().orElseThrow().version()).isEqualTo(2);
    }

    @Test
    void aGlanceIsNotMisledByAnExpiryThatHasDeletedOnlyTheNextVersion() throws IOException {
        TableStore store = new ScriptedStorage(Kind.S3, root()).store();
        new TestTable(store).create(1);
        Path hint = root().resolve("metadata/hint.json");
        byte[] oldHint = Files.readAllBytes(hint);
        otherProcess().append(2);
        otherProcess().append(3);
        otherProcess().commit(new RaiseFloor(2));
        Files.delete(root().resolve("metadata/1.json"));
        Files.write(hint, oldHint);

        assertThat(store.glanceAtLatest().orElseThrow().version()).isEqualTo(3);
    }

    @Test
    void anAppendThatGuessedAnOldVersionCommitsAfterTheNewestAndLeavesNothingBehind() {
        TestTable table = new TestTable(new ScriptedStorage(Kind.S3, root()).store()).create(1);
        TableVersion base = table.latest();
        otherProcess().append(2);

        assertThat(table.commit(base, new Append(TestTable.fragments(3))).version())
                .isEqualTo(2);

        assertThat(table.live()).hasSize(3);
        assertThat(root().resolve("metadata/manifests").toFile().list()).hasSize(6);
    }

    @Test
    void pastVersionsAreReadOnce() {
        IntStream.range(0, 40).forEach(otherProcess().create()::append);
        ScriptedStorage storage = new ScriptedStorage(Kind.S3, root());
        List<String> first = commitIds(storage.store());
        otherProcess().append(1);
        storage.calls.clear();

        assertThat(commitIds(storage.store()))
                .startsWith(first.toArray(String[]::new))
                .hasSize(42);

        assertThat(storage.calls)
                .filteredOn(call -> call.matches("open metadata/[0-9]+.json"))
                .containsOnly("open metadata/40.json", "open metadata/41.json");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5})
    void aTableMadeAgainInThePlaceOfAnotherIsNotServedFromTheCaches(int appends) throws IOException {
        TestTable table = new TestTable(new ScriptedStorage(Kind.S3, root()).store()).create(1);
        IntStream.range(0, 3).forEach(table::append);
        List<String> old = commitIds(table.store);

        FileUtils.deleteDirectory(root().toFile());
        otherProcess().create();
        IntStream.range(0, appends).forEach(otherProcess()::append);

        assertThat(table.store.glanceAtLatest()).contains(otherProcess().latest());
        assertThat(commitIds(table.store)).hasSize(appends + 1).doesNotContainAnyElementsOf(old);
        assertThat(table.live()).hasSize(appends);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5})
    void aTablePutBackFromABackupIsNotServedFromTheCaches(int appends) throws IOException {
        TestTable table = new TestTable(new ScriptedStorage(Kind.S3, root()).store()).create(1);
        File backup = folder.resolve("backup").toFile();
        FileUtils.copyDirectory(root().toFile(), backup);
        IntStream.range(0, 3).forEach(table::append);
        List<String> undone = commitIds(table.store).subList(1, 4);

        FileUtils.deleteDirectory(root().toFile());
        FileUtils.moveDirectory(backup, root().toFile());
        IntStream.range(0, appends).forEach(otherProcess()::append);

        assertThat(table.store.glanceAtLatest()).contains(otherProcess().latest());
        assertThat(commitIds(table.store)).hasSize(appends + 1).doesNotContainAnyElementsOf(undone);
    }

    @Test
    void timeTravelFindsEachVersion() {
        TestTable table = new TestTable(new ScriptedStorage(Kind.S3, root()).store()).create();
        List<TableVersion> versions =
                IntStream.range(0, 60).mapToObj(table::append).toList();

        for (TableVersion version : versions) {
            assertThat(table.store.asOf(version.committedAt()).version()).isEqualTo(version.version());
            assertThat(table.store.asOf(version.committedAt() - 1).version()).isEqualTo(version.version() - 1);
        }
    }

    /** With fewer than two versions, the new table has a gap before the stray file. */
    @ParameterizedTest
    @CsvSource({"0, true", "1, true", "0, false", "1, false"})
    void aLateCommitToADroppedTableNeverTakesOverItsSuccessor(int appends, boolean keepHint) throws IOException {
        ScriptedStorage storage = new ScriptedStorage(Kind.S3, root());
        TestTable late = new TestTable(storage.store()).create();
        late.append(1);
        AtomicBoolean sent = new AtomicBoolean();
        storage.script = (call, done) -> {
            if (call.matches(storage.publishing()) && !sent.get()) {
                sent.set(done);
                if (!done) {
                    FileUtils.deleteDirectory(root().toFile());
                    IntStream.range(0, appends).forEach(otherProcess().create(7, 8)::append);
                }
            } else if (sent.get()) {
                throw new IOException("the writer has died");
            }
        };
        assertRefused(() -> late.append(2), "VARVE_COMMIT_UNKNOWN");
        if (!keepHint) {
            Files.delete(root().resolve("metadata/hint.json"));
        }

        assertThat(otherProcess().live()).hasSize(2 + appends);
        IntStream.range(appends, 1).forEach(otherProcess()::append);
        assertRefused(() -> otherProcess().append(9), "VARVE_STRAY_VERSION", "2.json");

        Files.delete(root().resolve("metadata/2.json"));
        otherProcess().append(9);
        assertThat(otherProcess().live()).hasSize(4);
    }
}
