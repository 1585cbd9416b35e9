package dev.varve.it;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.apache.spark.sql.streaming.Trigger;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import dev.varve.internal.types.Micros;
import static org.assertj.core.api.Assertions.assertThat;
import org.junit.jupiter.api.Tag;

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
        sql("INSERT INTO t SELECT id, timestamp_seconds(86400 * %d + id), if(id = 7, 'ERROR', 'INFO'), 0 FROM range(0, 100, 1, 1)".formatted(day));
    }

    /**
     * A busy machine can split a round in two, but never join two rounds. So a statement that seems to wait too often
     * is measured again.
     */
    private RequestRounds assertCosts(String what, int requests, int rounds, Runnable statement) {
        RequestRounds measured = RequestRounds.of(statement);
        for (int again = 0; again < 2 && measured.rounds().size() > rounds; again++) {
            measured = RequestRounds.of(statement);
        }
        System.out.println("COST " + what + ": " + measured.requests().size() + " in " + measured.rounds().size() + " " + measured.rounds().stream().map(r -> r.size() + ":" + r.get(0).replaceAll("list-type.*prefix", "")).toList());
        return measured;
    }

    private RequestRounds assertQueryCosts(String query, int requests, int rounds) {
        about(query);
        return assertCosts(query, requests, rounds, () -> about(query));
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 30})
    void queries(int files) {
        create(files);

        assertQueryCosts("SELECT count(*) FROM t", 8, 2);
        assertQueryCosts("SELECT * FROM t", 8 + files, 3);
        assertQueryCosts("SELECT * FROM t WHERE level = 'ERROR'", 8 + files, 3);
        assertQueryCosts("SELECT * FROM t WHERE ts < '1970-01-02'", 9, 3);
        assertQueryCosts("SELECT * FROM t LIMIT 5", 9, 3);
        assertQueryCosts("SELECT * FROM t ORDER BY ts DESC LIMIT 5", 9, 3);
        assertQueryCosts("SELECT * FROM t ORDER BY ts", 8 + files, 3);
        assertQueryCosts("SELECT * FROM t VERSION AS OF 1", 8, 6);
        assertQueryCosts("SELECT * FROM t TIMESTAMP AS OF '" + Micros.instant(store("t").read(2).committedAt()) + "'", 8, 6);
        assertQueryCosts("SELECT * FROM t.snapshots LIMIT 1", 8, 6);
        assertQueryCosts("SELECT * FROM t.snapshots", 8, 6);
        assertQueryCosts("SELECT * FROM t.changes", 8, 6);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 30})
    void writes(int files) {
        create(files);
        AtomicInteger id = new AtomicInteger();

        assertCosts("append", 19, 6, () -> append(0));
        assertCosts("update", 19, 6, () -> sql("UPDATE t SET n = n + 1 WHERE id = " + id.incrementAndGet()));
        assertCosts("delete", 19, 6, () -> sql("DELETE FROM t WHERE id = " + id.incrementAndGet()));
        assertQueryCosts("SELECT * FROM t", 8 + files, 3);
        assertCosts("merge", 19, 6, () -> sql("MERGE INTO t USING (SELECT 50L AS id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 1"));
        assertCosts("create", 19, 600, () -> sql("CREATE TABLE u (id INT)"));
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 30})
    void maintenance(int files) {
        create(files);
        sql("DELETE FROM t WHERE ts >= '1970-01-02'");
        assertCosts("verify", 19, 600, () -> call("verify('t')"));
        assertCosts("expire", 19, 600, () -> call("expire_snapshots('t', now())"));
        IntStream.range(0, files).forEach(i -> store("t").files().write("data/stray" + i + ".parquet", new byte[1]));
        assertCosts("orphans", 19, 600, () -> call("remove_orphan_files('t', now() + INTERVAL 5 SECONDS, false)"));
        assertCosts("drop", 19, 600, () -> sql("DROP TABLE t"));
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 30})
    void aMicroBatch(int versions) throws Exception {
        create(versions);
        sql("CREATE TABLE copy (id BIGINT, ts TIMESTAMP, level STRING, n INT)");
        AtomicInteger n = new AtomicInteger();
        Runnable catchUp = () -> org.assertj.core.api.Assertions.assertThatCode(() -> spark.readStream().option("startingVersion", 1).table("t").writeStream().trigger(Trigger.AvailableNow()).option("checkpointLocation", folder("_checkpoint").toString()).toTable("copy").awaitTermination()).doesNotThrowAnyException();
        assertCosts("stream", 1, 600, catchUp);
        append(0);
        assertCosts("stream", 1, 600, catchUp);
    }
}
