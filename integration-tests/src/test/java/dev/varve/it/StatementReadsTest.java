package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A statement conflicts with a change to anything that it read. Each rival commits while the statement runs. */
class StatementReadsTest extends LakeTest {
    private static final String MERGE_SOURCE =
            "(SELECT id, 0 AS m, 0 AS n, timestamp_seconds(id * 86400) AS ts FROM range(2, 4)) s";

    private void table(boolean extension) {
        useExtension(extension);
        sql(
                "CREATE TABLE t PARTITIONED BY (days(ts)) TBLPROPERTIES ('sort-order' = 'id') AS SELECT id, 10 AS m, 20 AS n, timestamp_seconds(id * 86400) AS ts FROM range(1, 3)");
    }

    private void race(String statement, String rival) {
        AtomicBoolean first = new AtomicBoolean(true);
        SparkSession other = otherSession();
        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("create") && path.contains("/metadata/") && first.getAndSet(false)) {
                        CompletableFuture.runAsync(
                                        () -> other.withActive(() -> other.sql(rival)),
                                        task -> new Thread(task).start())
                                .join();
                    }
                },
                () -> sql(statement));
        assertThat(first).isFalse();
    }

    static Stream<Arguments> conflicts() {
        String appendThree = "INSERT INTO t VALUES (3, 0, 0, timestamp_seconds(3 * 86400))";
        return Stream.of(
                        List.of(
                                "UPDATE t SET m = 1 WHERE id = 1 AND _updated_at_version = 0",
                                "UPDATE t SET n = 2 WHERE id = 1 AND _updated_at_version = 0"),
                        List.of("DELETE FROM t WHERE _updated_at_version = 0L", "UPDATE t SET n = 2 WHERE id = 1"),
                        List.of("UPDATE t SET m = _updated_at_version WHERE id = 1", "UPDATE t SET n = 2 WHERE id = 1"),
                        List.of(
                                "MERGE INTO t USING (SELECT id, n FROM t) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET m = s.n",
                                "UPDATE t SET n = m"),
                        List.of(
                                "UPDATE t SET m = (SELECT max(n) FROM t) WHERE id = 1",
                                "UPDATE t SET n = 99 WHERE id = 2"),
                        List.of(
                                "DELETE FROM t WHERE id = 1 AND (SELECT count(*) FROM t) > 1",
                                "DELETE FROM t WHERE id = 2 AND (SELECT count(*) FROM t) > 1"),
                        List.of(
                                "MERGE INTO t USING " + MERGE_SOURCE
                                        + " ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
                                appendThree),
                        List.of(
                                "WITH c AS (SELECT * FROM " + MERGE_SOURCE
                                        + ") MERGE INTO t USING c ON t.id = c.id WHEN NOT MATCHED THEN INSERT *",
                                appendThree),
                        List.of(
                                "MERGE INTO t USING " + MERGE_SOURCE + " ON t.id = s.id WHEN NOT MATCHED THEN INSERT *",
                                "DELETE FROM t WHERE id >= 2"),
                        List.of(
                                "INSERT INTO t SELECT * FROM " + MERGE_SOURCE + " WHERE id NOT IN (SELECT id FROM t)",
                                appendThree),
                        List.of("INSERT OVERWRITE t SELECT id, m + 1, n, ts FROM t", "UPDATE t SET m = m + 1"),
                        List.of(
                                "CREATE OR REPLACE TABLE t AS SELECT id, m + 1 AS m, n, ts FROM t",
                                "UPDATE t SET m = m + 1"))
                .flatMap(race ->
                        Stream.of(true, false).map(extension -> Arguments.of(race.get(0), race.get(1), extension)));
    }

    @ParameterizedTest
    @MethodSource("conflicts")
    void aChangeToWhatWasReadIsAConflict(String statement, String rival, boolean extension) {
        table(extension);

        assertRefused(() -> race(statement, rival), "VARVE_CONFLICT", "version 1");

        assertThat(version()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        UPDATE t SET m = 1 WHERE id = 1                                           | UPDATE t SET n = 2 WHERE id = 1
        UPDATE t SET m = 1 WHERE id = 1                                           | INSERT INTO t VALUES (1, 0, 0, NULL)
        UPDATE t SET m = (SELECT max(n) FROM t WHERE id = 1) WHERE id = 1         | UPDATE t SET n = 2 WHERE id = 2
        UPDATE t SET m = (SELECT max(n) FROM t VERSION AS OF 0) WHERE id = 1      | UPDATE t SET n = 2 WHERE id = 2
        INSERT INTO t SELECT id + 5, m, n, ts FROM t WHERE ts < '1970-01-03'      | DELETE FROM t WHERE id = 2
        INSERT INTO t VALUES (1, 0, 0, NULL)                                      | UPDATE t SET n = 2
        """)
    void aChangeToAnythingElseIsNone(String statement, String rival) {
        table(false);

        race(statement, rival);

        assertThat(version()).isEqualTo(2);
    }

    @Test
    void theInsertsOfOneStatementDoNotConflictWithEachOther() {
        table(true);

        sql("FROM t INSERT INTO t SELECT id + 10, m, n, ts INSERT INTO t SELECT id + 20, m, n, ts");

        assertThat(rows("SELECT id FROM t")).containsExactly("1", "11", "12", "2", "21", "22");
    }

    @ParameterizedTest
    @CsvSource({"true, STRING", "false, STRING", "true, VARCHAR(3)"})
    void metadataColumnsServeInEveryStatement(boolean extension, String type) {
        useExtension(extension);
        run(
                "CREATE TABLE t (id BIGINT, n BIGINT, s " + type + ") TBLPROPERTIES ('sort-order' = 'id')",
                "INSERT INTO t SELECT id, 0, 'a' FROM range(0, 9, 1, 1)",
                "INSERT INTO t VALUES (20, 0, 'a')");

        run(
                "DELETE FROM t WHERE _insert_time > (SELECT min(_insert_time) FROM t)",
                "DELETE FROM t WHERE _row_id = 1L",
                "DELETE FROM t WHERE _row_id IN (SELECT _row_id FROM t WHERE id = 2)",
                "DELETE FROM t WHERE EXISTS (SELECT * FROM range(3, 4) r WHERE r.id = _row_id)",
                "DELETE FROM t WHERE _position = 4 AND _fragment = 0 AND _created_at_version = 1",
                "UPDATE t SET n = _row_id WHERE _row_id = 5L",
                "UPDATE t SET n = _created_at_version WHERE _position = 6");
        assertThat(rows("SELECT id, n FROM t")).containsExactly("0,0", "5,5", "6,1", "7,0", "8,0");

        assertRefused(() -> sql("UPDATE t SET _row_id = 99L, n = 1 WHERE id = 0L"), "VARVE_READ_ONLY", "_row_id");
        sql("DELETE FROM t WHERE _insert_time > current_timestamp() - INTERVAL 1 HOUR");
        assertThat(rows("SELECT * FROM t")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"STRING", "VARCHAR(3)"})
    void metadataColumnsServeInEveryClauseOfAMerge(String type) {
        run(
                "CREATE TABLE t (id BIGINT, n BIGINT, s " + type + ") TBLPROPERTIES ('sort-order' = 'id')",
                "INSERT INTO t SELECT id, 0, 'a' FROM range(0, 3, 1, 1)");
        String merge = "MERGE INTO t USING (SELECT explode(array(%s)) AS key) x ON t._row_id = key ";
        String insert = "WHEN NOT MATCHED THEN INSERT (id, n, s) VALUES (key, 0L, 'b')";

        run(
                merge.formatted("1L") + "WHEN MATCHED THEN UPDATE SET n = t._position",
                merge.formatted("2")
                        + "WHEN MATCHED AND t._updated_at_version = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET n = -1",
                merge.formatted("0L, 30L") + "WHEN MATCHED THEN UPDATE SET n = 9 " + insert,
                merge.formatted("0L, 40L") + insert);

        assertThat(rows("SELECT id, n FROM t")).containsExactly("0,9", "1,1", "30,0", "40,0");
    }

    @Test
    void anUpsertMayTestMetadataColumnsOfAnyType() {
        table(true);

        sql(
                "MERGE INTO t USING " + MERGE_SOURCE
                        + " ON t.id = s.id WHEN MATCHED AND t._updated_at_version = 0 THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");

        assertThat(rows("SELECT id, m FROM t")).containsExactly("1,10", "2,0", "3,0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"__row_id", "__row_operation", "__row_from_source", "__original_row_id__position"})
    void aColumnWithANameThatSparkUsesItselfIsRefused(String column) {
        sql("CREATE TABLE t AS SELECT id, 7L AS " + column + " FROM range(2)");

        assertRefused(
                () -> sql("MERGE INTO t USING (SELECT 0 AS id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET id = 5"),
                "VARVE_INVALID_COLUMN",
                column,
                "Rename");
    }

    @Test
    void tasksWriteTheDeletionFiles() {
        sql("CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id % 3 AS p FROM range(0, 60, 1, 1)");
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");
        spark.conf().set("spark.sql.adaptive.coalescePartitions.enabled", "false");
        List<Boolean> inTask = new CopyOnWriteArrayList<>();

        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("create") && done && path.endsWith(".deletions")) {
                        inTask.add(TaskContext.get() != null);
                    }
                },
                () -> sql(
                        "DELETE FROM t WHERE id IN (SELECT id * 2 FROM range(30) UNION ALL SELECT id * 3 FROM range(20))"));

        // The third fragment loses every row, and needs no file.
        assertThat(inTask).containsExactly(true, true);
        assertThat(number("SELECT count(*) FROM t")).isEqualTo(20);
    }
}
