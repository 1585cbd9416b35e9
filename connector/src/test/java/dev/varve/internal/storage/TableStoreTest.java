package dev.varve.internal.storage;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.VarveException;
import dev.varve.internal.commit.TestTable;
import dev.varve.internal.commit.operations.RaiseFloor;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.ImportMapping;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.codec.Mutations;
import dev.varve.internal.metadata.codec.VersionFile;
import dev.varve.internal.metadata.codec.VersionHint;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableStoreTest {
    @TempDir
    Path folder;

    private TestTable withVersions(int last) {
        TestTable table = TestTable.at(folder).create(0);
        IntStream.rangeClosed(1, last).forEach(table::append);
        return table;
    }

    private List<Path> filesUnder(Path root) throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @Test
    void aPlaceWithoutVersionsIsNoTable() throws IOException {
        for (Path place : List.of(folder, folder.resolve("absent"), Files.createFile(folder.resolve("file")))) {
            assertThat(TestTable.at(place).store.exists()).isFalse();
            assertRefused(TestTable.at(place)::latest, "VARVE_NOT_A_TABLE", place.toString());
        }
        assertRefused(() -> TableStore.at("", new Configuration(false)), "not a path");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a b", "100%25 %", "a+b", "12:30", "é?#[*]"})
    void anyRootWorksAndSoDoesTheFolderOnceMoved(String name) throws IOException {
        TestTable table = TestTable.at(folder.resolve(name)).create(1);
        table.commit(table.delete(0, 1));
        table.commit(new RaiseFloor(1));

        assertThat(TableStore.at(table.store.paths().root(), table.store.conf())
                        .latest()
                        .version())
                .isEqualTo(2);
        assertThat(filesUnder(folder.resolve(name)))
                .noneMatch(file -> file.toString().endsWith(".crc"));
        assertThat(TestTable.at(Files.move(folder.resolve(name), folder.resolve("moved")))
                        .fragment(0)
                        .fragment()
                        .liveRows())
                .isEqualTo(99);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "..", "../t2/x", "data/../../x", "/etc/x", "file:/x", "s3a://b/x", "data\\..\\x", "."})
    void noPathInMetadataLeadsOutOfTheTable(String path) {
        TablePaths paths = new TablePaths("file:/lake/t");

        assertRefused(() -> paths.resolve(path), "VARVE_UNSAFE_PATH", "file:/lake/t");
        assertRefused(
                () -> paths.resolve(DataFile.plain(path, 1, new ByteRange(0, 0, 0), List.of(), 0, false)),
                "VARVE_UNSAFE_PATH");
    }

    @Test
    void anImportedFileMayLieAnywhere() {
        DataFile imported = new DataFile(
                "file:/else where/x",
                1,
                new ByteRange(0, 0, 0),
                List.of(),
                0,
                false,
                new ImportMapping(List.of(), Map.of(), null),
                List.of(),
                false);

        assertThat(new TablePaths("file:/lake/t").resolve(imported)).hasToString("file:/else where/x");
    }

    @Test
    void theNewestVersionIsFoundWhateverTheHintSays() throws IOException {
        TestTable table = withVersions(5);
        Path hint = folder.resolve("metadata/hint.json");
        table.store.raiseFloor(3);
        Files.delete(folder.resolve("metadata/1.json"));

        for (byte[] content : List.of(
                new VersionHint(table.latest().uuid(), 0).encode(),
                new VersionHint("another table", 99).encode(),
                new byte[0])) {
            Files.write(hint, content);
            assertThat(table.latest().version()).isEqualTo(5);
        }
        Files.delete(hint);
        assertThat(table.latest().version()).isEqualTo(5);
    }

    @Test
    void aLostFileIsAnErrorAndNeverAnOlderVersion() throws IOException {
        TestTable table = withVersions(3);
        String manifest =
                table.store.manifests(table.latest().main()).get(0).file().path();
        Files.delete(folder.resolve(manifest));
        assertRefused(table::live, "VARVE_MISSING_FILE", manifest);
        Files.delete(folder.resolve("metadata/1.json"));
        assertRefused(() -> table.store.read(1), "VARVE_MISSING_FILE", "1.json");
        Files.delete(folder.resolve("metadata/3.json"));
        assertRefused(table::latest, "VARVE_MISSING_FILE", "3.json", "hint.json");
    }

    @Test
    void versionsAreFoundByNumberAndTimeFromTheFloorUp() {
        TableStore store = withVersions(6).store;
        List<Long> times = LongStream.rangeClosed(0, 6)
                .mapToObj(version -> store.read(version).committedAt())
                .toList();
        assertRefused(() -> store.asOf(times.get(0) - 1), "VARVE_NO_SUCH_VERSION", "did not exist");
        store.raiseFloor(2);
        store.raiseFloor(1);

        assertThat(folder.resolve("metadata/floor").toFile().list()).containsExactly("2");
        for (int version = 3; version <= 6; version++) {
            assertThat(store.asOf(times.get(version)).version()).isEqualTo(version);
            assertThat(store.asOf(times.get(version) - 1).version()).isEqualTo(version - 1);
        }
        assertRefused(() -> store.asOf(times.get(1)), "VARVE_VERSION_EXPIRED", "version 2");
        assertRefused(() -> store.read(1), "VARVE_VERSION_EXPIRED", "Version 1", "history-retention");
        assertRefused(() -> store.read(7), "VARVE_NO_SUCH_VERSION", "from 2 to 6");
        assertRefused(() -> store.read(-1), "VARVE_NO_SUCH_VERSION");
    }

    @Test
    void anExpiryDuringTheSearchDoesNotEndItEarly() throws IOException {
        TestTable table = withVersions(4);
        Files.write(
                folder.resolve("metadata/hint.json"),
                new VersionHint(table.latest().uuid(), 0).encode());
        ScriptedStorage storage = new ScriptedStorage(ScriptedStorage.Kind.LOCAL, folder);
        storage.once("exists metadata/2.json", false, (call, done) -> {
            table.store.raiseFloor(3);
            Files.delete(folder.resolve("metadata/2.json"));
        });

        assertThat(storage.store().latest().version()).isEqualTo(4);
    }

    @Test
    void commitTimesRiseEvenIfTheClockFallsBack() throws IOException {
        TestTable table = withVersions(0);
        TableVersion now = table.latest();
        long future = now.committedAt() + 1000 * TestTable.DAY;
        Files.write(
                folder.resolve("metadata/0.json"),
                VersionFile.encode(new TableVersion(
                        1,
                        List.of(),
                        List.of(),
                        now.uuid(),
                        0,
                        "c",
                        future,
                        0,
                        now.definition(),
                        now.refs(),
                        Map.of(),
                        null)));

        assertThat(table.append(1).committedAt()).isEqualTo(future + 1);
    }

    @Test
    void damageToAnyFileGivesTheRightAnswerOrNamesTheFile() throws IOException {
        TestTable table = withVersions(1);
        table.commit(table.update(0, TestTable.A, 1, 2, 3));
        table.commit(table.delete(1, 4, 50));
        TableStore store = table.store.uncached();
        List<Object> right = readEverything(store);
        Random random = new Random(4);
        for (Path file : filesUnder(folder)) {
            byte[] sound = Files.readAllBytes(file);
            int refusals = 0;
            for (int i = 0; i < 40; i++) {
                Files.write(file, Mutations.of(sound, random));
                try {
                    assertThat(readEverything(store)).isEqualTo(right);
                } catch (VarveException e) {
                    assertThat(e).hasMessageContaining(file.toString());
                    assertThat(e.code()).isIn("VARVE_CORRUPT_FILE", "VARVE_UNSUPPORTED_FORMAT");
                    refusals++;
                }
            }
            Files.write(file, sound);
            assertThat(refusals == 0).as(file.toString()).isEqualTo(file.endsWith("hint.json"));
        }
    }

    @Test
    void theCacheDropsTheLeastRecentlyUsedToStayWithinItsBound() {
        MemoryCache cache = new MemoryCache(25_000);
        List<String> loads = new ArrayList<>();
        for (String key : List.of("a", "b", "a", "c", "a", "b")) {
            cache.get(key, () -> List.of(loads.add(key)), unused -> 10_000);
        }

        assertThat(loads).containsExactly("a", "b", "c", "b");
    }

    private static List<Object> readEverything(TableStore store) {
        List<Object> seen = new ArrayList<>();
        for (long version = store.latest().version(); version >= 0; version--) {
            seen.add(store.read(version));
            for (LiveFragment live : FragmentListing.of(
                            store, store.read(version).main(), ScanScope.ALL)
                    .fragments()) {
                Fragment fragment = live.fragment();
                seen.addAll(List.of(fragment, live.placement(), live.stats(TestTable.A, TestTable.A)));
                fragment.files()
                        .overlays()
                        .forEach(overlay -> seen.add(store.files().coverage(overlay, fragment.rows())));
                fragment.files()
                        .deletions()
                        .forEach(file -> seen.add(store.files().positions(file, fragment.rows())));
            }
        }
        return seen;
    }
}
