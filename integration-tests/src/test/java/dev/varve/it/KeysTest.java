package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.operations.AlterTable;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.UniqueKey;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables with a unique key, written by one statement at a time. */
class KeysTest extends MaintenanceTestBase {
    private static final String DUPLICATE = "VARVE_DUPLICATE_KEY";
    private static final String INVALID = "VARVE_INVALID_PROPERTY";

    /** The ids 0 to 5 on two days, each at its own time. */
    private void table(String properties) {
        run(
                "CREATE TABLE t (id BIGINT, ts TIMESTAMP, n INT, s STRING) PARTITIONED BY (days(ts)) TBLPROPERTIES ('unique-key' = 'ts, id'"
                        + properties + ")",
                "INSERT INTO t " + events("range(6)", "0, 'old'"));
    }

    private static String events(String ids, String values) {
        return "SELECT id, timestamp_seconds(id * 28800) AS ts, " + values + " FROM " + ids;
    }

    private List<String> state() {
        return rows("SELECT id, n, s FROM t");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRepeatedKeyReplacesOnlyTheCellsThatDifferAndAnIdenticalRowWritesNothing(boolean extension) {
        useExtension(extension);
        table("");
        List<String> lineage = rows("SELECT id, _row_id, _insert_time FROM t");

        assertThat(WatchedFiles.calls(() -> sql("INSERT INTO t " + events("range(6)", "0, 'old'"))))
                .noneMatch(call -> call.startsWith("create"));
        sql("INSERT INTO t " + events("range(3, 8)", "int(id = 4), 'old'"));

        assertThat(state())
                .containsExactly(
                        "0,0,old", "1,0,old", "2,0,old", "3,0,old", "4,1,old", "5,0,old", "6,0,old", "7,0,old");
        assertThat(rows("SELECT id, _row_id, _insert_time FROM t WHERE id < 6")).isEqualTo(lineage);
        assertThat(about("SELECT concat_ws(' ', columns) FROM t.files WHERE kind = 'overlay'"))
                .containsExactly("n");
        assertThat(about("SELECT operation, added_rows, updated_rows FROM t.snapshots"))
                .containsExactly("append,6,0", "create,0,0", "merge,2,1");
        assertThat(about("SELECT id, _change_type FROM t.changes WHERE _commit_version = 2"))
                .containsExactly("4,update_postimage", "4,update_preimage", "6,insert", "7,insert");
        assertSound();
        assertNoOrphans();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        , 'sequence-column' = 'n'                            | 1,0,tie 2,0,old 3,2,high 9,2,high
        , 'sequence-column' = 'n', 'on-duplicate' = 'Ignore' | 1,0,old 2,0,old 3,0,old 9,2,high
        """)
    void theSequenceColumnDecidesWithinAWriteAndAgainstTheTable(String properties, String expected) {
        table(properties);

        sql("INSERT INTO t "
                + events(
                        "VALUES (1, 0, 'tie'), (2, NULL, 'null'), (2, -1, 'low'), (3, 2, 'high'), (3, 1, 'mid'), (9, 2, 'high'), (9, 1, 'mid') AS v(id, n, s)",
                        "n, s"));

        assertThat(rows("SELECT id, n, s FROM t WHERE id IN (1, 2, 3, 9)")).containsExactly(expected.split(" "));
    }

    @Test
    void failRefusesAStoredKeyAndOneThatTheWriteRepeats() {
        table(", 'on-duplicate' = 'fail'");

        assertRefused(
                () -> sql("INSERT INTO t " + events("range(5, 9)", "0, 'old'")),
                DUPLICATE,
                "id = 5",
                "1970-01-02T16:00");
        assertRefused(() -> sql("INSERT INTO t " + events("VALUES (8), (8) AS v(id)", "0, ''")), DUPLICATE, "id = 8");
        sql("INSERT INTO t " + events("range(6, 8)", "0, ''"));
        assertThat(state()).hasSize(8);
        assertNoOrphans();
    }

    /** The key has nothing to do with the order, rows of one key meet in no task, and the write is too large for memory. */
    @Test
    void aLargeWriteWithKeysAllOverItsTasksKeepsOneRowOfEach() {
        run(
                "CREATE TABLE t (id STRING, ts TIMESTAMP, arrived TIMESTAMP, n BIGINT, wide STRING) TBLPROPERTIES ('unique-key' = 'id', 'sequence-column' = 'n',"
                        + " 'event-time-column' = 'ts', 'insert-time-column' = 'arrived')",
                "INSERT INTO t SELECT md5(string(id)), timestamp_seconds(id), timestamp_seconds(1), id, '' FROM range(1000)");
        List<String> ids = rows("SELECT id, _row_id FROM t");

        sql(
                "INSERT INTO t SELECT md5(string(id % 3000)), timestamp_seconds(id), timestamp_seconds(2), id, repeat('x', 2500) FROM range(0, 9000, 1, 3)");

        assertThat(
                        rows(
                                "SELECT count(*), count(DISTINCT id), min(n), count_if(n = unix_seconds(ts)), sum(unix_seconds(arrived)) FROM t"))
                .containsExactly("3000,3000,6000,3000,5000");
        assertThat(rows("SELECT id, _row_id FROM t WHERE n < 7000")).isEqualTo(ids);
        assertThat(about("SELECT added_rows, updated_rows, deleted_rows FROM t.snapshots WHERE operation = 'merge'"))
                .containsExactly("2000,1000,0");
        assertSound();
        assertNoOrphans();
    }

    @Test
    void keysAreEqualAsTheNullSafeOperatorSays() {
        String rows =
                "SELECT * FROM VALUES (NULL, NULL, %1$d), (double('NaN'), '', %1$d), (%2$s, 'a', %1$d), (1D, 'a', %1$d), (1D, 'A', %1$d) AS v(x, s, n)";
        sql("CREATE TABLE t TBLPROPERTIES ('unique-key' = 'x, s') AS " + rows.formatted(1, "0D") + " UNION ALL "
                + rows.formatted(1, "0D"));
        sql("INSERT INTO t " + rows.formatted(2, "-0D"));

        assertThat(rows("SELECT count(*), min(n) FROM t")).containsExactly("5,2");
        assertSound();
    }

    @Test
    void anOverwriteKeepsTheKeyWithinItsRowsAndAgainstThoseThatStay() {
        table("");
        sql("UPDATE t SET s = 'gone' WHERE id IN (0, 4)");

        sql(events("VALUES (0), (1), (1), (7) AS v(id)", "1 AS n, 'gone' AS s"))
                .write()
                .format("varve")
                .mode("overwrite")
                .option("replaceWhere", "s = 'gone'")
                .save(folder("t").toString());
        assertThat(state()).containsExactly("0,1,gone", "1,1,gone", "2,0,old", "3,0,old", "5,0,old", "7,1,gone");
        assertThat(about(
                        "SELECT added_rows, updated_rows, deleted_rows FROM t.snapshots WHERE operation = 'overwrite'"))
                .containsExactly("2,1,2");

        sql("INSERT OVERWRITE t " + events("VALUES (2), (2) AS v(id)", "5, 'only'"));
        assertThat(state()).containsExactly("2,5,only");
        assertSound();
        assertNoOrphans();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noUpdateMergeOrImportBreaksTheKey(boolean extension) {
        useExtension(extension);
        run("CREATE TABLE t TBLPROPERTIES ('unique-key' = 'id') AS SELECT id, 0 AS n FROM range(4)");
        String merge =
                "MERGE INTO t USING (SELECT * FROM VALUES %s AS v(id)) s ON t.n = 7 WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 1)";
        spark.range(3, 5)
                .withColumn("n", functions.lit(2))
                .write()
                .parquet(folder("_files").toString());

        assertRefused(() -> sql("UPDATE t SET id = 2 WHERE id = 1"), DUPLICATE, "id = 2");
        assertRefused(() -> sql("UPDATE t SET id = 9"), DUPLICATE, "id = 9");
        assertRefused(() -> sql(merge.formatted("(3)")), DUPLICATE, "id = 3");
        assertRefused(() -> sql(merge.formatted("(8), (8)")), DUPLICATE, "id = 8");
        assertRefused(() -> call("add_files('t', '" + folder("_files") + "')"), DUPLICATE, "id = 3");
        sql("UPDATE t SET id = id - 1");
        call("add_files('t', '" + folder("_files") + "')");

        assertThat(rows("SELECT id FROM t")).containsExactly("-1", "0", "1", "2", "3", "4");
        assertSound();
    }

    @Test
    void deduplicateDeletesFromTheBranchThatTheSessionWritesTo() {
        sql("CREATE TABLE t TBLPROPERTIES ('write.wap.enabled' = 'true') AS SELECT 1 AS id FROM range(2)");
        call("create_branch('t', 'b')");
        sql("SET spark.wap.branch = b");

        assertRefused(() -> call("deduplicate('t', 'other')"), "VARVE_INVALID_ARGUMENT", "other");
        assertRefused(() -> call("deduplicate('t', '')"), "VARVE_INVALID_ARGUMENT", "names no column");
        assertRefused(() -> call("deduplicate('t', 'id', on_duplicate => 'fail')"), "VARVE_INVALID_ARGUMENT", "'fail'");
        call("deduplicate('t', 'id')");

        assertThat(rows("TABLE t")).containsExactly("1");
        sql("RESET spark.wap.branch");
        assertThat(rows("TABLE t")).containsExactly("1", "1");
    }

    @Test
    void aKeyIsSetOnlyOnceEveryBranchIsFreeOfDuplicates() {
        run(
                "CREATE TABLE t AS SELECT id, 5 AS n, 'first' AS s FROM range(3)",
                "INSERT INTO t VALUES (1, 4, 'second'), (2, 5, 'second')");
        call("create_branch('t', 'b')");
        String set = "ALTER TABLE t SET TBLPROPERTIES ('unique-key' = 'id')";

        assertRefused(() -> sql(set), DUPLICATE, "id = 1", "deduplicate");
        assertThat(rows(call("deduplicate('t', 'id', dry_run => true)"))).containsExactly("2");
        assertThat(rows(call("deduplicate('t', 'id', sequence_column => 'n')"))).containsExactly("2");
        assertRefused(() -> sql(set), DUPLICATE, "branch 'b'");
        call("deduplicate('t', 'id', on_duplicate => 'ignore', branch => 'b')");
        sql(set);

        assertThat(rows("SELECT id, s FROM t")).containsExactly("0,first", "1,first", "2,second");
        assertThat(about("SELECT DISTINCT s FROM t.branch_b")).containsExactly("first");
        assertRefused(() -> call("rollback_to_snapshot('t', 1)"), DUPLICATE, "snapshot 1");
        assertRefused(() -> call("create_branch('t', 'old', 1)"), DUPLICATE, "snapshot 1");
        call("rollback_to_snapshot('t', 0)");
        assertNoOrphans();
    }

    @Test
    void theKeyFollowsItsColumnsAndMustFitTheTable() {
        table(", 'sequence-column' = 'n'");
        assertThat(store().latest().writerFeatures()).containsExactly("unique-key");

        assertRefused(() -> sql("ALTER TABLE t SET TBLPROPERTIES ('unique-key' = 'id')"), INVALID, "lacks ts");
        assertRefused(() -> call("set_partitioning('t', 's')"), INVALID, "lacks s");
        assertRefused(
                () -> sql("ALTER TABLE t SET TBLPROPERTIES ('sequence-column' = 'id')"),
                INVALID,
                "not part of the key");
        assertRefused(() -> sql("ALTER TABLE t SET TBLPROPERTIES ('on-duplicate' = 'fail')"), INVALID, "no effect");
        assertRefused(
                () -> sql("CREATE TABLE u (id INT) TBLPROPERTIES ('on-duplicate' = 'fail')"), INVALID, "without a key");
        assertRefused(() -> sql("CREATE TABLE u (a INT) TBLPROPERTIES ('unique-key' = '')"), INVALID, "no column");
        assertRefused(() -> sql("CREATE TABLE u (a ARRAY<INT>) TBLPROPERTIES ('unique-key' = 'a')"), INVALID, "ARRAY");
        assertRefused(() -> sql("ALTER TABLE t DROP COLUMN id"), "VARVE_INVALID_SCHEMA_CHANGE", "unique-key");
        run("ALTER TABLE t RENAME COLUMN id TO `the id`", "ALTER TABLE t RENAME COLUMN n TO seq");
        call("set_partitioning('t', 'bucket(2, `the id`)')");
        sql("INSERT INTO t " + events("range(7)", "1, 'new'"));
        assertThat(rows("SELECT count(*), max(s) FROM t")).containsExactly("7,new");
        assertThat(rows("SHOW TBLPROPERTIES t")).contains("unique-key,ts, `the id`", "sequence-column,seq");

        run("ALTER TABLE t UNSET TBLPROPERTIES ('unique-key')", "INSERT INTO t " + events("range(1)", "1, 'new'"));
        assertThat(number("SELECT count(*) FROM t")).isEqualTo(8);
        assertThat(store().latest().writerFeatures()).isEmpty();
    }

    /** Stores a definition as a program could that skips the checks. */
    private void storeUnchecked(Map<String, String> properties, UniqueKey key) {
        TableDefinition old = store().latest().definition();
        TableDefinition changed = new TableDefinition(old.structure(), properties, List.of(), key, old.counters());
        Committer.commit(store(), store().latest(), new AlterTable(changed), CommitContext.main());
    }

    @Test
    void aUsersOwnPropertyOfAnEarlierReleaseStaysInertAndVerifyFindsABrokenKey() {
        sql("CREATE TABLE t AS SELECT 1 AS id");
        storeUnchecked(Map.of("unique-key", "no such column"), null);
        run("INSERT INTO t VALUES (1)", "ALTER TABLE t ADD COLUMN n INT");
        assertSound();

        storeUnchecked(Map.of("unique-key", "id"), new UniqueKey(List.of(1), UniqueKey.OnDuplicate.REPLACE, null));
        assertThat(rows(call("verify('t')"))).singleElement().asString().contains("unique_key", "id = 1");
    }

    @Test
    void theGoldenTableIsReadAndItsKeyHolds() throws Exception {
        FileUtils.copyDirectory(
                Path.of("src/test/resources/golden/unique-key").toFile(),
                folder("t").toFile());
        assertThat(store().latest().writerFeatures()).containsExactly("unique-key");
        assertThat(rows("SELECT id, n, _updated_at_version FROM t")).containsExactly("1,1,0", "2,5,1", "3,1,1");

        sql("INSERT INTO t VALUES (1, timestamp_seconds(1), 2), (2, timestamp_seconds(2), 2)");

        assertThat(rows("SELECT id, n FROM t")).containsExactly("1,2", "2,5", "3,1");
        assertThat(about("SELECT user_metadata FROM t.snapshots WHERE snapshot_id = 1"))
                .containsExactly("second delivery");
        assertSound();
    }
}
