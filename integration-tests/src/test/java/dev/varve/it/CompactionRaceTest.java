package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A statement and a compaction of the same fragments both commit, whichever is first. */
class CompactionRaceTest extends MaintenanceTestBase {
    private static final String COMPARED = "SELECT *, _row_id, _updated_at_version > 3 FROM ";

    /** Two days of two fragments each. They interleave, and a compaction also turns their order round. */
    private void create(String table) {
        sql("CREATE TABLE " + table
                + " (id BIGINT, ts TIMESTAMP, n INT, back BIGINT, s STRUCT<a: STRING>) PARTITIONED BY (days(ts)) TBLPROPERTIES ("
                + TINY + ")");
        for (int half = 0; half < 2; half++) {
            sql("INSERT INTO " + table
                    + " SELECT id, timestamp_seconds(id * 2160), 0, -id, struct('a' || id) FROM range(" + half
                    + ", 80, 2, 1)");
        }
        sql("ALTER TABLE " + table + " SET TBLPROPERTIES ('sort-order' = 'back')");
    }

    static Stream<Arguments> races() {
        return Stream.of(
                        "UPDATE %s SET n = id, s.a = NULL WHERE id %% 7 = 1",
                        "UPDATE %s SET n = int(id %% 3 = 0)",
                        "UPDATE %s SET ts = ts + INTERVAL 1 DAY WHERE id %% 9 = 0",
                        "DELETE FROM %s WHERE id %% 5 = 0",
                        "DELETE FROM %s WHERE id %% 2 = 0 AND id < 40",
                        "INSERT INTO %s REPLACE WHERE id < 50 VALUES (-1, NULL, 1, 1, NULL)",
                        "MERGE INTO %s t USING (SELECT * FROM range(70, 81)) r ON t.id = r.id WHEN MATCHED AND r.id %% 2 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET n = 4"
                                + " WHEN NOT MATCHED THEN INSERT (id) VALUES (r.id)")
                .flatMap(statement -> Stream.of(Arguments.of(statement, true), Arguments.of(statement, false)));
    }

    @ParameterizedTest
    @MethodSource("races")
    void theTableEndsAsIfOnlyTheStatementHadRun(String statement, boolean compactionFirst) {
        useExtension(statement.length() % 2 == 0);
        create("t");
        create("alone");
        sql(statement.formatted("alone"));
        Runnable change = () -> sql(statement.formatted("t"));
        Runnable compact = () -> assertThat(rewrite("")).matches("[2-4],[12],0,0");

        race(compactionFirst ? change : compact, "metadata", compactionFirst ? compact : change);

        assertThat(rows(COMPARED + "t WHERE _created_at_version < 3"))
                .isEqualTo(rows(COMPARED + "alone WHERE _created_at_version < 3"));
        assertThat(rows("TABLE t")).isEqualTo(rows("TABLE alone"));
        assertThat(rows("SELECT id FROM t WHERE n = 4")).isEqualTo(rows("SELECT id FROM alone WHERE n = 4"));
        String changes = "SELECT id, n, _change_type FROM " + namespace + ".%s.changes WHERE _commit_version > 3";
        assertThat(rows(changes.formatted("t"))).isEqualTo(rows(changes.formatted("alone")));
        assertThat(rows(call("verify('t', true)"))).isEmpty();
    }

    @Test
    void aStatementFollowsItsRowsThroughTwoCompactionsAndStillMeetsARealConflict() {
        create("t");
        Runnable twice = () -> {
            rewrite("");
            call("set_partitioning('t', 'bucket(3, id)')");
            sql("UPDATE t SET s = NULL WHERE id = 2");
            rewrite("");
        };

        race(() -> sql("UPDATE t SET n = n + 1 WHERE id < 10"), "metadata", twice);
        assertRefused(
                () -> race(() -> sql("UPDATE t SET n = n + 1 WHERE id < 10"), "metadata", () -> {
                    rewrite(", force => true");
                    sql("UPDATE t SET n = 100 WHERE id = 3");
                }),
                "VARVE_CONFLICT",
                "changed `n`");

        assertThat(rows("SELECT sum(n), count(s) FROM t")).containsExactly("109,79");
        assertSound();
        assertNoOrphans();
    }

    @Test
    void aCompactionCommitsAlthoughEachOfItsFirstAttemptsMissesAnUpdate() {
        create("t");
        AtomicInteger updates = new AtomicInteger();
        Thread compacting = Thread.currentThread();

        WatchedFiles.with(
                (call, path, done) -> {
                    if (Thread.currentThread() == compacting
                            && !done
                            && call.equals("create")
                            && path.endsWith(".tmp")
                            && updates.incrementAndGet() <= 4) {
                        CompletableFuture.runAsync(() -> otherSession()
                                        .sql("UPDATE t SET n = n + 1 WHERE id IN (1, " + 2 * updates.get() + ")"))
                                .join();
                    }
                },
                () -> assertThat(rewrite("")).isEqualTo("4,2,0,0"));

        assertThat(rows("SELECT id, n, _updated_at_version FROM t WHERE n > 0"))
                .containsExactly("1,4,7", "2,1,4", "4,1,5", "6,1,6", "8,1,7");
        assertSound();
        assertNoOrphans();
    }

    @Test
    void aCompactionDoesNotBringBackValuesThatWerePurgedMeanwhile() {
        create("t");

        race(() -> rewrite(""), "metadata", () -> {
            sql("DELETE FROM t WHERE id = 1");
            call("purge('t')");
        });

        assertThat(about("SELECT sum(deleted_rows) FROM t.fragments")).containsExactly("0");
        assertThat(number("SELECT count(*) FROM t")).isEqualTo(79);
    }
}
