package dev.varve.internal.commit;

import static dev.varve.internal.commit.TestTable.A;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.RowDelta;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.storage.ScriptedStorage;
import dev.varve.internal.table.FragmentListing;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetadataCostTest {
    private ScriptedStorage storage;
    private TestTable table;

    @BeforeEach
    void create(@TempDir Path folder) {
        storage = new ScriptedStorage(ScriptedStorage.Kind.S3, folder);
        table = new TestTable(storage.store()).create();
    }

    private List<String> callsOf(Runnable action) {
        storage.calls.clear();
        action.run();
        return List.copyOf(storage.calls);
    }

    @Test
    void aWarmQueryAndASmallAppendMakeAFixedSetOfCalls() {
        TableVersion base = table.append(1);
        table.live();

        assertThat(callsOf(table::live))
                .containsExactlyInAnyOrder(
                        "open metadata/hint.json",
                        "exists metadata/2.json",
                        "open metadata/1.json",
                        "list metadata/floor");
        assertThat(callsOf(() -> table.commit(base, new Append(TestTable.fragments(2)))))
                .containsExactlyInAnyOrder(
                        "open metadata/hint.json",
                        "exists metadata/2.json",
                        "open metadata/1.json",
                        "list metadata/floor",
                        "write metadata/manifests/*.manifest",
                        "write metadata/manifests/*.list",
                        "put metadata/2.json",
                        "open metadata/1.json",
                        "list metadata/floor",
                        "write metadata/hint.json");
    }

    @Test
    void theTenThousandthAppendWritesAtMostTwiceTheMetadataOfTheHundredth() {
        TableVersion version = table.latest();
        long[] bytesByHundred = new long[100];
        for (int i = 0; i < 10_000; i++) {
            version = table.commit(version, new Append(TestTable.fragments(i / 24)));
            bytesByHundred[i / 100] += storage.bytesWritten.getAndSet(0);
            storage.calls.clear();
        }

        assertThat(bytesByHundred[99]).isLessThanOrEqualTo(2 * bytesByHundred[0]);
        assertThat(table.store.manifests(version.main())).hasSizeLessThan(30);
        FragmentListing day = table.listing(TestTable.day(100));
        assertThat(day.fragments()).hasSize(24);
        assertThat(List.of(day.manifestsRead(), day.fragmentsSkipped())).containsExactly(1, 9_976);
        assertThat(table.live()).hasSize(10_000);
    }

    @Test
    void aLargeCommitIsSplitByTimeAndAnUpdateOpensOnlyItsOwnManifest() {
        Random random = new Random(1);
        TableVersion version = table.append(
                IntStream.generate(() -> random.nextInt(300)).limit(10_000).toArray());

        List<ManifestFile> manifests = table.store.manifests(version.main());
        assertThat(manifests)
                .hasSize(3)
                .allMatch(manifest -> manifest.counts().entries() <= StagedManifests.MAX_ENTRIES);
        assertThat(table.listing(TestTable.day(10)).manifestsRead()).isEqualTo(1);
        RowDelta update = table.update(5_000, A, 1);
        TestTable cold = new TestTable(table.store.uncached());
        assertThat(callsOf(() -> cold.commit(update))).containsOnlyOnce("open metadata/manifests/*.manifest");
    }

    @Test
    void changesThatPileUpAreMergedWithoutLosingAny() {
        table.append(1, 2);
        for (int i = 0; i < 200; i++) {
            table.commit(table.update(i % 2, A, i / 2));
        }

        assertThat(table.store.manifests(table.latest().main())).hasSizeLessThan(20);
        assertThat(table.store.manifests(table.latest().main()))
                .filteredOn(manifest -> manifest.content() == ManifestFile.Content.DATA)
                .allMatch(manifest -> manifest.sequenceNumber() > 1);
        assertThat(table.fragment(1).fragment().files().overlays())
                .extracting(overlay -> overlay.file().dataVersion())
                .isSorted()
                .hasSize(100);
    }
}
