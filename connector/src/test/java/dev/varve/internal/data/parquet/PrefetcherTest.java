package dev.varve.internal.data.parquet;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.storage.ScriptedStorage;
import dev.varve.internal.storage.TablePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrefetcherTest {
    private static final int KB = 1 << 10;
    private static final int MB = 1 << 20;
    private static final byte[] CONTENT = new byte[12 * MB];

    @TempDir
    static Path folder;

    private final ScriptedStorage storage = new ScriptedStorage(ScriptedStorage.Kind.OTHER, folder);
    private final ReadCounts counts = new ReadCounts();

    @BeforeAll
    static void writeFile() throws IOException {
        new Random(1).nextBytes(CONTENT);
        Files.write(folder.resolve("file"), CONTENT);
    }

    private FileBytes open(Prefetcher prefetcher, int size) {
        TablePaths paths = storage.store().paths();
        return new FileBytes(new TableAccess(paths, () -> storage), paths.resolve("file"), size, prefetcher);
    }

    private static List<Prefetcher.Range> pages(FileBytes file, int from, int count, int length, int stride) {
        return IntStream.range(0, count)
                .mapToObj(i -> file.range(from + (long) i * stride, length))
                .toList();
    }

    private static void assertReads(Prefetcher.Range range) {
        byte[] read = new byte[(int) range.length()];
        range.file().read(range.from(), read, read.length);
        assertThat(Arrays.mismatch(read, 0, read.length, CONTENT, (int) range.from(), (int) range.to()))
                .isEqualTo(-1);
    }

    @Test
    void neighbouringPagesShareARequestAndDistantOnesDoNot() {
        Prefetcher prefetcher = new Prefetcher(64 * MB, counts);
        try (FileBytes file = open(prefetcher, CONTENT.length)) {
            List<List<Prefetcher.Range>> columns = List.of(
                    pages(file, 0, 10, 10 * KB, 50 * KB),
                    pages(file, 600 * KB, 10, KB, KB),
                    pages(file, 8 * MB, 10, KB, KB));

            prefetcher.expect(columns);
            columns.forEach(column -> column.forEach(PrefetcherTest::assertReads));

            assertThat(counts.fetches()).isEqualTo(2);
            assertThat(counts.bytesFetched()).isEqualTo(620 * KB);
        }
    }

    @Test
    void aSmallFileTakesOneRequestHoweverOftenItIsAnnounced() {
        Prefetcher prefetcher = new Prefetcher(64 * MB, counts);
        try (FileBytes file = open(prefetcher, 900 * KB)) {
            for (int from : new int[] {890 * KB, 0, 700 * KB}) {
                prefetcher.expectInstead(List.of(file), List.of(List.of(file.range(from, KB))));
                assertReads(file.range(from, KB));
            }

            assertThat(counts.fetches()).isEqualTo(1);
        }
    }

    @Test
    void columnsLargerThanTheBudgetAreFetchedOnceAndNeverFurtherAheadThanIt() {
        Prefetcher prefetcher = new Prefetcher(2 * MB, counts);
        try (FileBytes file = open(prefetcher, CONTENT.length)) {
            List<List<Prefetcher.Range>> columns = IntStream.range(0, 3)
                    .mapToObj(column -> pages(file, column * 4 * MB, 256, 16 * KB, 16 * KB))
                    .toList();
            prefetcher.expect(columns);

            long read = 0;
            for (int page = 0; page < 256; page++) {
                for (List<Prefetcher.Range> column : columns) {
                    assertThat(counts.bytesFetched() - read)
                            .isBetween((long) Math.min(MB / 2, CONTENT.length - read), 2L * MB);
                    assertReads(column.get(page));
                    read += 16 * KB;
                }
            }

            assertThat(counts.bytesFetched()).isEqualTo(CONTENT.length);
            assertThat(counts.fetches()).isLessThan(100);
        }
    }

    @Test
    void whateverIsAnnouncedEachReadGetsItsBytes() {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            Prefetcher prefetcher = new Prefetcher(random.nextInt(1 << (14 + random.nextInt(10))), counts);
            int size = 1 + random.nextInt(1 << (10 + random.nextInt(13)));
            try (FileBytes file = open(prefetcher, size)) {
                Supplier<Prefetcher.Range> range = () -> {
                    int from = random.nextInt(size);
                    return file.range(from, random.nextInt(1 + Math.min(size - from, 1 << random.nextInt(20))));
                };
                for (int step = 0; step < 60; step++) {
                    List<List<Prefetcher.Range>> lists = Stream.generate(() -> Stream.generate(range)
                                    .limit(random.nextInt(5))
                                    .toList())
                            .limit(3)
                            .toList();
                    switch (random.nextInt(10)) {
                        case 0 -> prefetcher.drop(file);
                        case 1 -> prefetcher.expectInstead(List.of(file), lists);
                        case 2, 3, 4 -> prefetcher.expect(lists);
                        default -> lists.forEach(list -> list.forEach(PrefetcherTest::assertReads));
                    }
                }
                prefetcher.drop(file);
            }
        }
    }

    @Test
    void aFailedRequestFailsOnlyTheReadThatNeedsIt() {
        Prefetcher prefetcher = new Prefetcher(64 * MB, counts);
        try (FileBytes file = open(prefetcher, CONTENT.length)) {
            assertReads(file.range(0, KB));
            file.close();
            storage.once("open file", false, (call, done) -> {
                throw new IOException("503 Slow Down");
            });

            prefetcher.expect(List.of(List.of(file.range(8 * MB, KB))));

            assertRefused(() -> assertReads(file.range(8 * MB, KB)), "VARVE_STORAGE_FAILED", "503");
            assertReads(file.range(0, KB));
        }
    }

    @Test
    void requestsRunAsTheReadersHadoopUser() throws InterruptedException {
        List<String> users = new CopyOnWriteArrayList<>();
        CountDownLatch opened = new CountDownLatch(1);
        storage.once("open file", false, (call, done) -> {
            users.add(UserGroupInformation.getCurrentUser().getUserName() + " on "
                    + Thread.currentThread().getName());
            opened.countDown();
        });
        Prefetcher prefetcher = new Prefetcher(64 * MB, counts);
        try (FileBytes file = open(prefetcher, CONTENT.length)) {
            UserGroupInformation.createRemoteUser("reader").doAs((PrivilegedAction<Object>) () -> {
                prefetcher.expect(List.of(List.of(file.range(0, KB))));
                return null;
            });
            opened.await();
        }

        assertThat(users).containsExactly("reader on varve-io");
    }
}
