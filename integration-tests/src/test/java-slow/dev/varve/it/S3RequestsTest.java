package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.varve.benchmark.Relay;
import dev.varve.internal.types.Micros;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pins the requests that everyday statements send to S3, and how many of them wait for one another. */
@Tag("slow")
class S3RequestsTest extends LakeTest {
    @Override
    Map<String, String> storage() {
        return S3.settings();
    }

    /** Each append makes a version with one fragment. */
    private void create(int appends) {
        spark.conf().set("spark.sql.shuffle.partitions", "1");
        sql("CREATE TABLE t (id BIGINT, ts TIMESTAMP, level STRING, n INT) PARTITIONED BY (days(ts))");
        IntStream.range(0, appends).forEach(this::append);
    }

    private void append(int day) {
        sql(
                "INSERT INTO t SELECT id, timestamp_seconds(86400 * %d + id), if(id = 7, 'ERROR', 'INFO'), 0 FROM range(0, 100, 1, 1)"
                        .formatted(day));
    }

    private static void assertCosts(String what, int requests, int rounds, Runnable statement, Runnable undo) {
        RequestRounds measured = RequestRounds.of(
                statement,
                undo,
                costs -> costs.rounds().size() <= rounds && costs.requests().size() == requests);
        assertThat(measured.requests()).as(what).hasSize(requests);
        assertThat(measured.rounds()).as(what).hasSizeLessThanOrEqualTo(rounds);
    }

    private void assertQueryCosts(String query, int requests, int rounds) {
        about(query);
        assertCosts(query, requests, rounds, () -> about(query), () -> {});
    }

    /** For statements that cannot be repeated, and whose rounds therefore cannot be counted reliably. */
    private static List<String> requestsOf(Runnable statement) {
        List<String> requests = new CopyOnWriteArrayList<>();
        S3.withGate(
                request -> {
                    requests.add(request.toString());
                    return Relay.Fate.PASSED;
                },
                statement);
        return requests;
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 30})
    void queriesAndAppendsWaitAsOftenAtTenTimesTheSize(int files) {
        create(files);
        Instant versionOne = Micros.instant(store("t").read(1).committedAt());

        assertQueryCosts("SELECT count(*) FROM t", 8, 2);
        assertQueryCosts("SELECT * FROM t", 8 + files, 3);
        assertQueryCosts("SELECT * FROM t WHERE level = 'ERROR'", 8 + files, 3);
        // Two tasks share the rows evenly, so if there is a middle file, both begin by finding their rows in it.
        int middleFiles = files % 2;
        assertQueryCosts("SELECT * FROM t ORDER BY ts", 8 + files + middleFiles, 3 + middleFiles);
        assertQueryCosts("SELECT * FROM t WHERE ts < '1970-01-02'", 9, 3);
        assertQueryCosts("SELECT * FROM t LIMIT 5", 9, 3);
        assertQueryCosts("SELECT * FROM t ORDER BY ts DESC LIMIT 5", 9, 3);
        assertQueryCosts("SELECT * FROM t VERSION AS OF 1", 5, 3);
        assertQueryCosts("SELECT * FROM t TIMESTAMP AS OF '" + versionOne + "'", 5, 3);
        assertQueryCosts("SELECT * FROM t.snapshots", 10, 2);
        assertQueryCosts("SELECT * FROM t.changes", 10 + files, 3);
        assertCosts("an append", 15, 6, () -> append(0), () -> {});
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10})
    void rowLevelStatementsWaitAsOftenAtTenTimesTheSize(int files) {
        create(files);
        Runnable undo = () -> call("rollback_to_snapshot('t', " + files + ")");

        for (String statement : List.of(
                "UPDATE t SET n = 1 WHERE id = 7",
                "DELETE FROM t WHERE id = 7",
                "MERGE INTO t USING (SELECT 7 AS id) AS s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = 1")) {
            assertCosts(statement, 14 + 2 * files, 7, () -> sql(statement), undo);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 30})
    void historyCostsGrowInStepWithTheVersionsAndFilesAreDeletedInBulk(int versions) {
        create(versions);
        sql("CREATE TABLE copy (id BIGINT, ts TIMESTAMP, level STRING, n INT)");
        Runnable catchUp = () -> assertThatCode(() -> spark.readStream()
                        .option("startingVersion", 1)
                        .table("t")
                        .writeStream()
                        .trigger(Trigger.AvailableNow())
                        .option("checkpointLocation", folder("_checkpoint").toString())
                        .toTable("copy")
                        .awaitTermination())
                .doesNotThrowAnyException();

        assertThat(requestsOf(catchUp)).hasSizeLessThanOrEqualTo(36 + 2 * versions);
        append(0);
        assertThat(requestsOf(catchUp)).hasSizeLessThanOrEqualTo(37);
        assertThat(number("SELECT count(*) FROM copy")).isEqualTo(100 * (versions + 1));

        sql("DELETE FROM t WHERE ts >= '1970-01-02'");
        assertThat(requestsOf(() -> call("expire_snapshots('t', now())")))
                .hasSizeLessThanOrEqualTo(45 + 4 * versions)
                .filteredOn(request -> request.startsWith("DELETE") || request.contains("?delete"))
                .hasSize(4);

        IntStream.range(0, versions).forEach(i -> store("t").files().write("data/stray" + i + ".parquet", new byte[1]));
        assertThat(requestsOf(
                        () -> assertThat(rows(call("remove_orphan_files('t', now() + INTERVAL 5 SECONDS, false)")))
                                .hasSize(versions)))
                .hasSizeLessThanOrEqualTo(45);
    }
}
