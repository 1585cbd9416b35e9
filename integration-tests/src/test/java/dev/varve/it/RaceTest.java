package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.VarveException;
import dev.varve.internal.storage.FileSystems;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SQLExecution;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each race is scripted: the rival runs, start to finish, after the statement has read and before it commits. */
class RaceTest extends LakeTest {
    private void table(boolean extension) {
        useExtension(extension);
        sql(
                "CREATE TABLE t TBLPROPERTIES ('event-time-column' = 'ts') AS SELECT id, 0 AS n, 0 AS m, timestamp_seconds(id) AS ts FROM range(0, 10, 1, 1)");
    }

    private void race(String statement, String... rivals) {
        AtomicBoolean first = new AtomicBoolean(true);
        SparkSession other = otherSession();
        interrupt(statement, () -> {
            if (first.getAndSet(false)) {
                CompletableFuture.runAsync(() -> {
                            SparkSession.setActiveSession(other);
                            other.sparkContext().setLocalProperty(SQLExecution.EXECUTION_ID_KEY(), null);
                            Arrays.stream(rivals).forEach(other::sql);
                        })
                        .join();
            }
        });
        assertThat(first).isFalse();
    }

    /** Runs the statement, and the rival whenever it is about to write metadata. */
    private void interrupt(String statement, Runnable rival) {
        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("create") && path.contains("/metadata/")) {
                        rival.run();
                    }
                },
                () -> sql(statement));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void writersOfDifferentRowsOfOneFragmentBothCommit(boolean extension) {
        table(extension);

        race("UPDATE t SET n = n + 1 WHERE id % 10 = 1", "UPDATE t SET n = n + 2 WHERE id % 10 = 2");
        race("DELETE FROM t WHERE id = 3", "DELETE FROM t WHERE id = 4");

        assertThat(rows("SELECT id, n FROM t WHERE id < 6")).containsExactly("0,0", "1,1", "2,2", "5,0");
    }

    @Test
    void aBackfillAndAnUpdateOfAnotherColumnBothCommit() {
        table(true);
        sql("ALTER TABLE t ADD COLUMN twice BIGINT");

        race("UPDATE t SET twice = 2 * id", "UPDATE t SET n = 5 WHERE id = 1");
        race("UPDATE t SET m = 6 WHERE id = 1", "UPDATE t SET twice = twice + 1");

        assertThat(rows("SELECT n, m, twice FROM t WHERE id = 1")).containsExactly("5,6,3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMergeThatOnlyUpdatesIgnoresAppends(boolean extension) {
        table(extension);

        race(
                "MERGE INTO t USING (SELECT * FROM range(3)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = 1",
                "INSERT INTO t VALUES (1, 0, 0, NULL)",
                "INSERT INTO t VALUES (20, 0, 0, NULL)");

        assertThat(rows("SELECT count(*), sum(n) FROM t")).containsExactly("12,3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"WHEN MATCHED THEN UPDATE SET n = 1", ""})
    void aMergeThatInsertsConflictsWithARowThatItCouldMatchUnlessIsolationIsSnapshot(String update) {
        table(true);
        UnaryOperator<String> merge = id -> "MERGE INTO t USING (SELECT " + id + " AS id) s ON t.id = s.id " + update
                + " WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)";

        assertRefused(
                () -> race(merge.apply("20"), "INSERT INTO t VALUES (20, 0, 0, NULL)"),
                "VARVE_CONFLICT",
                "added rows that this statement could match");
        sql("ALTER TABLE t SET TBLPROPERTIES ('isolation-level' = 'snapshot')");
        race(merge.apply("21"), "INSERT INTO t VALUES (21, 0, 0, NULL)");

        assertThat(rows("SELECT id FROM t WHERE id > 10")).containsExactly("20", "21", "21");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UPDATE t SET n = n + 1 WHERE id = 1      | UPDATE t SET n = n + 1 WHERE id = 1   | changed `n` in rows
            UPDATE t SET m = n WHERE id = 1          | UPDATE t SET n = 1 WHERE id = 1       | changed `n` in rows
            UPDATE t SET m = 1 WHERE n + id = 1      | UPDATE t SET n = -4 WHERE id = 5      | changed `n`, which
            DELETE FROM t WHERE n = 0                | UPDATE t SET n = 1 WHERE id = 1       | changed `n` in rows
            UPDATE t SET m = 1 WHERE id = 1          | DELETE FROM t WHERE id = 1            | deleted or moved rows
            UPDATE t SET m = 1 WHERE id = 1          | UPDATE t SET ts = now() WHERE id = 1  | deleted or moved rows
            UPDATE t SET ts = now()                  | UPDATE t SET n = 1 WHERE id = 1       | changed `n` in rows
            INSERT OVERWRITE t SELECT 1, 1, 1, now() | INSERT INTO t VALUES (20, 0, 0, NULL) | added rows
            """)
    void aLoserLeavesNothingBehind(String statement, String rival, String deed) throws IOException {
        table(true);
        sql("ALTER TABLE t SET TBLPROPERTIES ('sort-order' = 'ts')");

        assertRefused(
                () -> race(statement, rival), "VARVE_CONFLICT", "version 2 (", deed, "safe to run the statement again");

        assertThat(version()).isEqualTo(2);
        org.apache.hadoop.fs.Path data = store("t").paths().resolve("data");
        assertThat(FileSystems.of(data, store("t").conf()).listStatus(data))
                .hasSameSizeAs(about("SELECT path FROM t.files"));
    }

    private static String constrain(String condition) {
        return "ALTER TABLE t SET TBLPROPERTIES ('check-constraint.c' = '" + condition + "')";
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void twoUpdatesThatBreakAConstraintOnlyTogetherConflict(boolean extension) {
        table(extension);
        sql(constrain("n + m < 2"));
        assertRefused(
                () -> race("UPDATE t SET n = 1 WHERE id = 1", "UPDATE t SET m = 1 WHERE id = 1"),
                "VARVE_CONFLICT",
                "changed `m` in rows");
        race("UPDATE t SET n = 1 WHERE id = 2", "UPDATE t SET m = 1 WHERE id = 3");
        assertThat(number("SELECT max(n + m) FROM t")).isEqualTo(1);
    }

    @Test
    void aWriterThatMissedANewConstraintFailsUnlessItOnlyDeletes() {
        table(true);
        for (String statement : List.of(
                "INSERT INTO t VALUES (20, -1, 0, NULL)",
                "INSERT OVERWRITE t VALUES (20, -1, 0, NULL)",
                "UPDATE t SET n = -1 WHERE id = 1",
                "ALTER TABLE t RENAME COLUMN n TO k")) {
            assertRefused(
                    () -> race(statement, constrain("n >= 0")),
                    "VARVE_CONFLICT",
                    "added the constraint c CHECK (n >= 0)");
            sql("ALTER TABLE t UNSET TBLPROPERTIES ('check-constraint.c')");
        }
        race("DELETE FROM t WHERE id = 1", constrain("n >= 0"));
        assertThat(rows("SELECT count(*), min(n) FROM t")).containsExactly("9,0");
    }

    @Test
    void aNewConstraintIsCheckedAgainstTheRowsThatArriveMeanwhile() {
        table(true);
        assertRefused(
                () -> race(constrain("n >= 0"), "UPDATE t SET n = -1 WHERE id = 1"),
                "VARVE_CHECK_CONSTRAINT_VIOLATION",
                "n = -1");
        assertRefused(
                () -> race(constrain("m >= 0"), "ALTER TABLE t DROP COLUMN m"), "VARVE_INVALID_CONSTRAINT", "`m`");
        race(constrain("n > -2"), "INSERT INTO t VALUES (20, 5, NULL)");
        assertThat(store("t").latest().definition().constraints()).hasToString("[c CHECK (n > -2)]");
    }

    @Test
    void incrementsOfOneCellNeverLoseACount() {
        table(true);
        AtomicInteger succeeded = new AtomicInteger();

        Stream.generate(() -> CompletableFuture.runAsync(
                        () -> {
                            SparkSession own = otherSession();
                            for (int i = 0; i < 5; i++) {
                                try {
                                    own.sql("UPDATE lake." + namespace + ".t SET n = n + 1 WHERE id = 1");
                                    succeeded.incrementAndGet();
                                } catch (VarveException lost) {
                                    assertThat(lost)
                                            .hasMessageContainingAll(
                                                    "VARVE_CONFLICT", "changed `n` in rows of fragment 0");
                                }
                            }
                        },
                        task -> new Thread(task).start()))
                .limit(3)
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(number("SELECT sum(n) FROM t")).isEqualTo(succeeded.get()).isGreaterThanOrEqualTo(5);
    }

    @Test
    void aWriterFailsIfItsTableIsDroppedAndCreatedAgain() {
        table(true);

        assertRefused(
                () -> race("INSERT INTO t VALUES (1, 0, 0, NULL)", "DROP TABLE t", "CREATE TABLE t (id BIGINT)"),
                "VARVE_TABLE_REPLACED",
                "dropped");

        assertThat(rows("SELECT * FROM t")).isEmpty();
    }
}
