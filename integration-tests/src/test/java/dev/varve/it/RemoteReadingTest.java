package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads from storage that counts as remote, where pages are fetched ahead and footers are cached. */
class RemoteReadingTest extends LakeTest {
    private static final String ROWS =
            "SELECT id, timestamp_seconds(id) AS ts, sha2(string(id), 256) AS text, int(id % 7) AS n FROM range(400000)";

    @Override
    Map<String, String> storage() {
        return Map.of(WAREHOUSE_KEY, WatchedFiles.Far.PREFIX + Sparks.WAREHOUSE);
    }

    private long bytesFetched(String query) {
        return Executed.of(sql(query)).metric("bytesFetched");
    }

    private List<java.nio.file.Path> stored(String kind) {
        return about("SELECT path FROM t.files WHERE kind = '" + kind + "'").stream()
                .map(path -> java.nio.file.Path.of(path.substring(WatchedFiles.Far.PREFIX.length())))
                .toList();
    }

    private static void flipByte(java.nio.file.Path file, long offset) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[Math.floorMod(offset, bytes.length)] ^= 1;
        Files.write(file, bytes);
    }

    @Test
    void aLimitFetchesLittleAndAScanFetchesEachByteOnce() {
        sql("CREATE TABLE t TBLPROPERTIES ('sort-order' = 'ts') AS " + ROWS);
        long size = Long.parseLong(about("SELECT sum(size_bytes) FROM t.files").get(0));
        int open = WatchedFiles.OPEN.get();

        assertThat(bytesFetched("SELECT max(hash(*)) FROM t")).isBetween(size * 9 / 10, size * 11 / 10);
        assertThat(bytesFetched("SELECT * FROM t LIMIT 5")).isLessThan(size / 10);
        assertThat(bytesFetched("SELECT * FROM t WHERE length(text) > n LIMIT 5"))
                .isLessThan(size / 5);
        assertThat(bytesFetched("SELECT * FROM t ORDER BY ts DESC LIMIT 5")).isLessThan(size / 10);
        assertThat(WatchedFiles.OPEN).hasValue(open);

        assertThat(inOrder(sql("SELECT id FROM t ORDER BY ts DESC LIMIT 2"))).containsExactly("399999", "399998");
        assertThat(rows("SELECT id FROM t WHERE id % 99991 = 99990 LIMIT 9")).hasSize(4);
        assertSame(
                "SELECT * FROM t WHERE n = 3 ORDER BY text LIMIT 5000",
                "SELECT * FROM (" + ROWS + ") WHERE n = 3 ORDER BY text LIMIT 5000");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void importedFilesAreFetchedInFewRequests(boolean filtered) {
        String source = WatchedFiles.Far.PREFIX + folder("_source");
        sql(ROWS).coalesce(1).write().parquet(source);
        sql("CREATE TABLE t (id BIGINT, ts TIMESTAMP, text STRING, n INT)");
        call("add_files('t', '" + source + "')");
        String summary =
                "SELECT count(*), max(hash(*)) FROM %s" + (filtered ? " WHERE id BETWEEN 300000 AND 300010" : "");

        Executed read = Executed.of(sql(summary.formatted("t")));

        assertThat(read.rows()).isEqualTo(rows(summary.formatted("(" + ROWS + ")")));
        assertThat(read.metric("rangesFetched")).isBetween(1L, 30L);
    }

    @Test
    void aDamagedPageIsNoticedAndVerifyDoesNotTrustTheCachedFooter() throws IOException {
        sql("CREATE TABLE t AS SELECT /*+ COALESCE(1) */ id, sha2(string(id), 256) AS text FROM range(1000)");
        assertThat(rows("SELECT * FROM t")).hasSize(1000);
        java.nio.file.Path file = stored("data").get(0);

        flipByte(file, -20);
        assertThat(rows(call("verify('t')"))).singleElement().asString().contains("checksum");
        flipByte(file, -20);

        flipByte(file, Files.size(file) / 2);
        assertRefused(() -> rows("SELECT * FROM t"), "VARVE_CORRUPT_FILE", "checksum");
    }

    @Test
    void aFailedUploadFailsTheStatementAndLeavesNothing() {
        sql("CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id % 4 AS p, 0 AS n FROM range(100)");
        List<String> before = rows("SELECT * FROM t");

        for (String statement : List.of(
                "INSERT INTO t SELECT * FROM t",
                "UPDATE t SET n = 1 WHERE id < 50",
                "DELETE FROM t WHERE id % 3 = 0")) {
            WatchedFiles.with(
                    (call, path, done) -> {
                        if (call.equals("close") && path.contains("/data/")) {
                            throw new IOException("503 Slow Down");
                        }
                    },
                    () -> assertRefused(() -> sql(statement), "VARVE_STORAGE_FAILED", "503"));
        }

        assertThat(rows("SELECT * FROM t")).isEqualTo(before);
        assertThat(version()).isZero();
    }

    @Test
    void theSnapshotsTableStopsAtALimit() {
        sql("CREATE TABLE t (id INT)");
        IntStream.range(0, 30).forEach(i -> sql("ALTER TABLE t SET TBLPROPERTIES ('step' = '" + i + "')"));

        assertThat(WatchedFiles.calls(() -> assertThat(about("SELECT snapshot_id FROM t.snapshots LIMIT 1"))
                        .containsExactly("0")))
                .filteredOn(call -> call.matches("open .*/[0-9]+.json"))
                .hasSizeLessThan(10);
    }

    @Test
    void aShortReadIsRepeatedOnceAndThenReported() {
        sql("CREATE TABLE t AS SELECT /*+ COALESCE(1) */ id FROM range(1000)");
        AtomicInteger shortReadsLeft = new AtomicInteger(1);
        int open = WatchedFiles.OPEN.get();

        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("read")
                            && !done
                            && path.endsWith(".parquet")
                            && shortReadsLeft.getAndDecrement() > 0) {
                        throw new java.io.EOFException();
                    }
                },
                () -> {
                    assertThat(number("SELECT sum(id) FROM t")).isEqualTo(499500);
                    assertThat(shortReadsLeft).hasNegativeValue();

                    shortReadsLeft.set(Integer.MAX_VALUE);
                    assertRefused(() -> number("SELECT sum(id) FROM t"), "VARVE_STORAGE_FAILED", ".parquet");
                });
        assertThat(WatchedFiles.OPEN).hasValue(open);
    }
}
