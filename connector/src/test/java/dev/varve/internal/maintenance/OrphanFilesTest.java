package dev.varve.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.TestTable;
import dev.varve.internal.commit.operations.CreateRef;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.storage.FolderListing;
import dev.varve.internal.storage.TableStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrphanFilesTest {
    @TempDir
    Path folder;

    private Path write(String path) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        return Files.writeString(folder.resolve(path), "rows");
    }

    private static List<String> remove(TableStore store, Instant olderThan) {
        return OrphanFiles.remove(store, olderThan).stream()
                .map(FolderListing.Stored::path)
                .toList();
    }

    @Test
    void removesOnlyOldFilesThatNoVersionNames() throws IOException {
        StoredTable stored = new StoredTable(folder.resolve("t")).withHistory();
        List<String> orphans =
                List.of("data/a b%20c:d.parquet", "metadata/9.json.x.tmp", "metadata/manifests/x.manifest");
        for (String orphan : orphans) {
            write("t/" + orphan);
        }

        assertThat(remove(stored.watched, Instant.now().minus(OrphanFiles.DEFAULT_AGE)))
                .isEmpty();
        assertThat(remove(stored.watched, Instant.MAX)).isEqualTo(orphans);

        stored.assertExact();
    }

    @Test
    void findsNoneHoweverThePathIsSpelled() throws IOException {
        StoredTable stored = new StoredTable(folder.resolve("a b+%20/t")).withHistory();
        Path link = Files.createSymbolicLink(folder.resolve("link"), stored.folder);
        stored.importFile(
                "file://" + link + "/data/"
                        + write("a b+%20/t/data/imported.parquet").getFileName(),
                4);

        for (String spelling : List.of(
                stored.folder + "/", "file://" + stored.folder, "file:" + stored.folder + "/../t", link.toString())) {
            assertThat(remove(TableStore.at(spelling, stored.storage), Instant.MAX))
                    .isEmpty();
        }
    }

    @Test
    void entersNoOtherTableOrFolder() throws IOException {
        StoredTable stored = new StoredTable(folder.resolve("t"));
        List<StoredTable> others = Stream.of("t2", "t/inner", "t/data", "t/data/deeper")
                .map(name -> new StoredTable(folder.resolve(name)))
                .toList();
        List<Path> unrelated = List.of(
                write("t/notes.txt"),
                write("t/metadata/notes.txt"),
                write("t/data/.x.crc"),
                write("t2/data/orphan.parquet"));

        assertThat(remove(stored.watched, Instant.MAX)).isEmpty();

        assertThat(unrelated).allMatch(Files::exists);
        assertThat(others)
                .allMatch(other -> StoredTable.faults(other.table.store).isEmpty());
    }

    @Test
    void sparesAVersionBelowAFloorThatNoCommitHasFollowedYet() {
        StoredTable stored = new StoredTable(folder).withHistory();
        stored.storage.once("write metadata/5.json.*", false, (call, done) -> {
            stored.table.store.raiseFloor(4);
            assertThat(remove(stored.table.store, Instant.MAX)).isEmpty();
        });

        new TestTable(stored.watched).commit(new CreateRef("old", Ref.Kind.TAG, 1));

        assertThat(StoredTable.faults(stored.watched)).isEmpty();
    }

    @Test
    void anExpiryAtAnyMomentDisturbsNeitherItNorTheAudit() {
        for (int moment = 0; ; moment += 2) {
            StoredTable stored = new StoredTable(folder.resolve("t" + moment)).withHistory();
            AtomicInteger left = new AtomicInteger(moment);
            stored.storage.script = (call, done) -> {
                if (!done && left.getAndDecrement() == 0) {
                    stored.table.commit(new CreateRef("old", Ref.Kind.TAG, 1));
                    SnapshotExpiry.run(stored.table.store, StoredTable.EVERYTHING);
                }
            };

            OrphanFiles.remove(stored.watched, Instant.MAX);
            assertThat(StoredTable.faults(stored.watched)).isEmpty();

            if (left.get() >= 0) {
                assertThat(moment).isGreaterThan(20);
                return;
            }
        }
    }
}
