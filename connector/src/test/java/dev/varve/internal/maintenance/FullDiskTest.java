package dev.varve.internal.maintenance;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.TestTable;
import dev.varve.internal.storage.ScriptedStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FullDiskTest {
    @TempDir
    Path folder;

    private static long size(Path table) {
        return FileUtils.sizeOfDirectory(table.toFile());
    }

    /** Until {@code excess} bytes have been freed, nothing but an empty file can be written. */
    private static void fill(StoredTable stored, long excess) {
        long capacity = size(stored.folder) - excess;
        stored.storage.script = (call, done) -> {
            if (!done && call.matches("write (?!metadata/floor).*") && size(stored.folder) > capacity) {
                throw ScriptedStorage.diskFull();
            }
        };
    }

    @ParameterizedTest
    @EnumSource(
            value = ScriptedStorage.Kind.class,
            names = {"LOCAL", "HDFS"})
    void aCommitThatFindsNoSpaceSaysSoAndLeavesNothing(ScriptedStorage.Kind kind) {
        StoredTable stored = new StoredTable(folder);
        ScriptedStorage storage = new ScriptedStorage(kind, folder);
        TestTable table = new TestTable(storage.store());
        long before = size(folder);
        for (String file : List.of(".manifest", ".list", ".tmp")) {
            storage.script = (call, done) -> {
                if (done && call.startsWith("write") && call.endsWith(file)) {
                    throw ScriptedStorage.diskFull();
                }
            };
            assertRefused(() -> table.append(2), "VARVE_STORAGE_FAILED", "No space left", "Free some space");
            assertThat(size(folder)).isEqualTo(before);
        }

        storage.once("write metadata/hint.json", false, (call, done) -> {
            throw ScriptedStorage.diskFull();
        });
        assertThat(table.append(2).version()).isEqualTo(1);
        assertThat(stored.table.live()).hasSize(2);
    }

    @Test
    void anErrorBeforeTheCommitPointLeavesNothing() {
        StoredTable stored = new StoredTable(folder);
        long before = size(folder);
        stored.storage.once("write .*list", false, (call, done) -> {
            throw new OutOfMemoryError("Java heap space");
        });

        assertRefused(() -> new TestTable(stored.watched).append(2), "VARVE_COMMIT_FAILED", "OutOfMemoryError");
        assertThat(size(folder)).isEqualTo(before);
    }

    @Test
    void expiryMakesRoomForItsOwnCommit() {
        StoredTable stored = new StoredTable(folder).withHistory();
        fill(stored, 1000);

        assertThat(SnapshotExpiry.run(stored.watched, StoredTable.EVERYTHING).dataFiles())
                .isEqualTo(3);
        stored.assertExact();
    }

    @Test
    void orphanRemovalMakesRoomForItsOwnCommit() throws IOException {
        StoredTable stored = new StoredTable(folder);
        Path old = folder.resolve(stored.table.written(2, false).file().path());
        Path recent = folder.resolve(stored.table.written(2, false).file().path());
        fill(stored, 1000);
        assertRefused(() -> OrphanFiles.remove(stored.watched, Instant.MAX), "VARVE_STORAGE_FAILED", "Free some space");
        assertThat(List.of(old, recent)).allMatch(Files::exists);

        Files.setLastModifiedTime(old, java.nio.file.attribute.FileTime.from(Instant.EPOCH));
        assertThat(OrphanFiles.remove(stored.watched, Instant.MAX)).hasSize(2);
        stored.assertExact();
    }
}
