package dev.varve.internal.commit;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.VarveException;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateTable;
import dev.varve.internal.commit.operations.Overwrite;
import dev.varve.internal.commit.operations.RaiseFloor;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.ScriptedStorage;
import dev.varve.internal.storage.ScriptedStorage.Kind;
import dev.varve.internal.types.Value;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FileUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CommitFaultTest {
    @TempDir
    Path folder;

    private ScriptedStorage storage;
    private TestTable table;
    private TestTable other;

    private void create(Kind kind, String name) {
        Path root = folder.resolve(name);
        other = new TestTable(new ScriptedStorage(Kind.HDFS, root).store().uncached()).create(1, 1);
        storage = new ScriptedStorage(kind, root);
        table = new TestTable(storage.store().uncached());
    }

    private List<String> manifestFolder() {
        return List.of(folder.resolve("t/metadata/manifests").toFile().list());
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "HDFS", "S3", "ABFS", "GCS"})
    void whicheverCallFailsTheCallerIsToldTheTruth(Kind kind) {
        Set<String> outcomes = new HashSet<>();
        boolean reached = true;
        for (int step = 0; reached; step++) {
            reached = false;
            for (boolean outage : new boolean[] {false, true}) {
                create(kind, step + "-" + outage);
                TableVersion base = other.latest();
                Overwrite overwrite = other.overwrite(1, null, true);
                other.append(2);
                AtomicInteger untilFault = new AtomicInteger(step);
                storage.script = (call, done) -> {
                    int left = untilFault.getAndDecrement();
                    if (left == 0 || (outage && left < 0)) {
                        throw new IOException("injected at " + call);
                    }
                };
                Throwable failure = catchThrowable(() -> table.commit(base, overwrite));
                reached |= untilFault.get() < 0;

                String outcome = failure == null ? "committed" : ((VarveException) failure).code();
                outcomes.add(outcome);
                boolean landed = other.latest().version() == 2;
                if (!outcome.equals("VARVE_COMMIT_UNKNOWN")) {
                    assertThat(landed).as("step %d: %s", step, failure).isEqualTo(failure == null);
                }
                assertThat(other.live()).hasSize(landed ? 2 : 3);
                assertThat(storage.openStreams).hasValue(0);
                if (!landed) {
                    assertThat(other.commit(base, overwrite).version()).isEqualTo(2);
                }
            }
        }
        assertThat(outcomes).containsExactlyInAnyOrder("committed", "VARVE_STORAGE_FAILED", "VARVE_COMMIT_UNKNOWN");
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "HDFS", "S3", "ABFS", "GCS"})
    void aLostAcknowledgementIsRecognisedEvenAfterALaterCommit(Kind kind) {
        create(kind, "t");
        storage.once(storage.publishing(), true, (call, done) -> {
            other.append(3);
            throw new IOException("connection reset");
        });

        assertThat(table.append(2).version()).isEqualTo(1);
        assertThat(other.live()).hasSize(4);
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "HDFS", "S3", "ABFS", "GCS"})
    void aLoserRewritesOnlyItsListAndLeavesNothingBehind(Kind kind) {
        create(kind, "t");
        storage.once(storage.publishing(), false, (call, done) -> other.append(3));

        assertThat(table.append(2).version()).isEqualTo(2);
        assertThat(storage.calls)
                .filteredOn(call -> call.startsWith("write metadata/manifests"))
                .extracting(call -> call.substring(call.indexOf('.')))
                .containsExactlyInAnyOrder(".manifest", ".list", ".list");
        assertThat(manifestFolder()).hasSize(6);
        assertThat(folder.resolve("t/metadata").toFile().list()).noneMatch(name -> name.endsWith(".tmp"));
        assertThat(other.fragment(3).placement().partition()).containsExactly(Value.of(2));
    }

    @Test
    void aCommitThatLosesAndThenConflictsRemovesItsManifests() {
        create(Kind.LOCAL, "t");
        storage.once(storage.publishing(), false, (call, done) -> other.append(1));

        assertRefused(() -> table.commit(table.overwrite(1, null, true)), "VARVE_CONFLICT");
        assertThat(manifestFolder()).hasSize(4);
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "HDFS", "S3", "ABFS", "GCS"})
    void aStalledWriterDoesNotCallAnExpiredNumberACommit(Kind kind) {
        create(kind, "t");
        storage.once(storage.publishing(), false, (call, done) -> {
            other.append(3);
            other.append(4);
            other.commit(new RaiseFloor(2));
            Files.delete(folder.resolve("t/metadata/0.json"));
            Files.delete(folder.resolve("t/metadata/1.json"));
        });

        assertRefused(() -> table.append(2), "VARVE_COMMIT_UNKNOWN", "version 1", "expired");
        assertThat(other.latest().version()).isEqualTo(3);
        assertRefused(() -> other.store.read(1), "VARVE_VERSION_EXPIRED");
    }

    @Test
    void aWriterOfADroppedTableNeverCommitsToItsSuccessor() {
        create(Kind.S3, "t");
        TableVersion base = other.append(2);
        storage.once(storage.publishing(), false, (call, done) -> {
            FileUtil.fullyDelete(folder.resolve("t").toFile());
            other.create(9);
        });

        assertRefused(() -> table.append(3), "VARVE_TABLE_REPLACED", "UUID");
        assertRefused(() -> table.commit(base, new Append(List.of())), "VARVE_TABLE_REPLACED");
        assertThat(other.append(9).version()).isEqualTo(1);
        assertThat(other.latest().version()).isEqualTo(1);
    }

    @Test
    void runningOutOfFileHandlesIsNotTakenForADroppedTable() {
        create(Kind.LOCAL, "t");
        AtomicBoolean published = new AtomicBoolean();
        storage.script = (call, done) -> {
            if (done && call.matches(storage.publishing())) {
                published.set(true);
            } else if (published.get() && call.equals("open metadata/0.json")) {
                throw new FileNotFoundException("metadata/0.json (Too many open files)");
            }
        };

        assertRefused(() -> table.append(2), "VARVE_COMMIT_UNKNOWN", "Too many open files");
        assertThat(other.latest().version()).isEqualTo(1);
    }

    @Test
    void aVersionIsNotWithdrawnWhileItsParentIsListed() {
        create(Kind.S3, "t");
        storage.once(
                storage.publishing(),
                true,
                (put, sent) -> storage.once("open metadata/0.json", false, (call, done) -> {
                    throw new FileNotFoundException("File metadata/0.json does not exist");
                }));

        assertRefused(() -> table.append(2), "VARVE_COMMIT_UNKNOWN");
        assertThat(other.latest().version()).isEqualTo(1);
    }

    @Test
    void everyFolderThatAVersionRestsOnIsSyncedBeforeItAppears() throws IOException {
        Path root = folder.resolve("db/t");
        TestTable local = TestTable.at(root);
        Path events = folder.resolve("events.jfr");
        try (jdk.jfr.Recording recording = new jdk.jfr.Recording()) {
            recording.enable("jdk.FileForce").withoutThreshold();
            recording.start();
            local.commit(null, new CreateTable(TestTable.definition(), List.of(local.written(1, false))));
            recording.dump(events);
        }

        List<Path> synced = jdk.jfr.consumer.RecordingFile.readAllEvents(events).stream()
                .map(event -> Path.of(event.getString("path")))
                .filter(path -> path.startsWith(folder))
                .toList();
        assertThat(synced)
                .contains(root.resolve("data"), root.resolve("metadata/manifests"), root, root.getParent(), folder)
                .endsWith(root.resolve("metadata"));
    }

    @Test
    void ofTwoCreatorsOneWins() {
        storage = new ScriptedStorage(Kind.LOCAL, folder);
        storage.once(
                storage.publishing(),
                false,
                (call, done) -> TestTable.at(folder).create(1, 2));

        assertRefused(() -> new TestTable(storage.store()).create(3), "VARVE_TABLE_EXISTS", folder.toString());
        assertThat(TestTable.at(folder).live()).hasSize(2);
    }

    @Test
    void otherStorageIsWrittenOnlyUnderTheSingleWriterPromise() {
        create(Kind.OTHER, "t");

        assertRefused(() -> table.append(2), "VARVE_UNSAFE_STORAGE", "'plain'", "'single-writer' = 'true'");
        assertThat(storage.calls).noneMatch(call -> call.startsWith("write"));
        table.commit(table.alter(edit -> edit.setProperty("single-writer", "true")));
        assertThat(table.append(2).version()).isEqualTo(2);
    }
}
