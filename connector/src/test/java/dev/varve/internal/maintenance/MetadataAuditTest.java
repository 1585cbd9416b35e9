package dev.varve.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.TestTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.codec.ManifestListFile;
import dev.varve.internal.metadata.codec.VersionFile;
import dev.varve.internal.metadata.codec.VersionHint;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.metadata.manifests.ManifestList;
import dev.varve.internal.storage.TablePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetadataAuditTest {
    @TempDir
    Path folder;

    private StoredTable stored;

    @BeforeEach
    void create() {
        stored = new StoredTable(folder.resolve("t")).withHistory();
    }

    private List<String> faults() {
        return StoredTable.faults(stored.watched).stream()
                .map(fault -> fault.kind() + " " + fault.path())
                .toList();
    }

    private void forge(long number, String uuid, long time, TableDefinition definition, Snapshot main)
            throws IOException {
        TableVersion version = new TableVersion(
                1,
                List.of(),
                List.of(),
                uuid,
                number,
                "commit",
                time,
                0,
                definition,
                Map.of("main", new Ref(Ref.Kind.BRANCH, main)),
                Map.of(),
                null);
        Files.write(stored.folder.resolve(TablePaths.versionFile(number)), VersionFile.encode(version));
    }

    @Test
    void findsAGapInTheVersionsEvenWhereReadersWouldStopAtIt() throws IOException {
        assertThat(faults()).isEmpty();
        Files.delete(stored.folder.resolve("metadata/2.json"));
        Files.write(
                stored.folder.resolve("metadata/hint.json"),
                new VersionHint(stored.table.latest().uuid(), 0).encode());

        assertThat(faults()).containsExactly("MISSING_FILE metadata/2.json");
        Files.writeString(stored.folder.resolve("metadata/999999999999.json"), "{}");
        assertThat(faults())
                .containsExactly(
                        "MISSING_FILE metadata/2.json",
                        "MISSING_FILE metadata/5.json",
                        "CORRUPT_FILE metadata/999999999999.json");
    }

    @Test
    void findsAVersionThatDoesNotFollowTheOneBefore() throws IOException {
        TableVersion head = stored.table.latest();
        IdCounters counters = head.definition().counters();
        forge(
                5,
                "another",
                head.committedAt(),
                new TableDefinition(
                        head.structure(),
                        Map.of(),
                        List.of(),
                        null,
                        new IdCounters(1, 1000, counters.nextFragmentId(), counters.nextRowId())),
                head.main());

        assertThat(StoredTable.faults(stored.watched))
                .extracting(TableFault::detail)
                .containsExactly(
                        "It belongs to another table than version 4.",
                        "It was not committed after version 4.",
                        "It has a lower counter of ids than version 4.");
    }

    @Test
    void findsWrongTotalsAndAChangeWithoutItsFragment() throws IOException {
        TableVersion head = stored.table.latest();
        Snapshot updated = stored.watched.read(1).main();
        ManifestFile changes = stored.watched.manifests(updated).stream()
                .filter(manifest -> manifest.content() == ManifestFile.Content.CHANGES)
                .findFirst()
                .orElseThrow();
        byte[] list = ManifestListFile.encode(new ManifestList(List.of(changes)));
        stored.watched.files().write("metadata/manifests/forged.list", list);
        forge(
                5,
                head.uuid(),
                head.committedAt() + 1,
                head.definition(),
                new Snapshot(
                        5,
                        4L,
                        0,
                        0,
                        updated.timeColumns(),
                        head.committedAt() + 1,
                        "update",
                        true,
                        FileRef.of("metadata/manifests/forged.list", list),
                        updated.summary(),
                        Map.of()));

        assertThat(faults())
                .containsExactly("TOTALS null", "MANIFEST " + changes.file().path());
    }

    @Test
    void findsAFileInTwoFragmentsAndAnImportedFileThatHasChanged() throws IOException {
        List<NewFragment> twice = TestTable.fragments(3);
        stored.commit(new Append(twice));
        stored.commit(new Append(twice));
        Path imported = Files.writeString(folder.resolve("imported.parquet"), "longer");
        stored.importFile(imported.toString(), 4);

        assertThat(faults()).containsExactly("MANIFEST " + twice.get(0).file().path(), "FILE_SIZE " + imported);
    }
}
