package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.spark.catalyst.SparkVersions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpdateTest extends LakeTest {
    private void events(boolean extension) {
        useExtension(extension);
        sql(
                "CREATE TABLE t PARTITIONED BY (days(ts)) AS SELECT id, timestamp_seconds(id * 864) AS ts, id AS a, string(id) AS b, 0 AS c FROM range(300)");
    }

    private List<String> overlays() {
        return about("SELECT DISTINCT concat_ws('+', columns) FROM t.files WHERE kind = 'overlay'");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUpdateWritesOnlyItsColumnAndKeepsTheOrder(boolean extension) {
        events(extension);
        List<Path> data = files("kind = 'data'");

        Executed update = Executed.statement(spark, "UPDATE t SET a = -a WHERE id % 10 = 1");

        assertThat(files("kind = 'data'")).isEqualTo(data);
        assertThat(files("kind = 'overlay'"))
                .hasSize(3)
                .allSatisfy(
                        file -> assertThat(spark.read().parquet(file.toString()).columns())
                                .containsExactly("a"));
        assertThat(Executed.of(sql("SELECT * FROM t SORT BY ts")).sorts()).isZero();
        assertThat(rows("SELECT id FROM t WHERE a < -280 OR a = 11")).containsExactly("281", "291");
        assertThat(update.sorts() + update.shuffles()).isZero();
        // Spark 3.5 resolves a metadata column in a condition only if the statement's scan has it.
        String lineage = TestLine.SPARK_4 ? "" : ",_row_id,_created_at_version,_updated_at_version,_insert_time";
        assertThat(String.join(",", update.scannedColumns()))
                .isEqualTo(extension ? "id,a,_fragment,_position" : "id,ts,a,b,c,_fragment,_position" + lineage);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachMergeClauseChangesOnlyItsOwnColumns(boolean extension) {
        events(extension);
        expect("""
                SELECT id, IF(id % 3 = 0 AND id >= 10, -1, a) AS a, IF(id % 3 = 1 AND id >= 10, 'new', b) AS b, IF(id < 5, 9, c) AS c FROM t
                WHERE id < 5 OR (id >= 10 AND id % 3 < 2) UNION ALL SELECT 300, NULL, 'added', NULL""");

        sql("""
                MERGE INTO t USING (SELECT id FROM range(10, 301)) s ON t.id = s.id
                WHEN MATCHED AND s.id % 3 = 0 THEN UPDATE SET a = -1
                WHEN MATCHED AND s.id % 3 = 1 THEN UPDATE SET b = 'new'
                WHEN MATCHED THEN DELETE
                WHEN NOT MATCHED THEN INSERT (id, b) VALUES (s.id, 'added')
                WHEN NOT MATCHED BY SOURCE AND t.id < 5 THEN UPDATE SET c = 9
                WHEN NOT MATCHED BY SOURCE THEN DELETE""");

        assertSame("SELECT id, a, b, c FROM t", "SELECT * FROM expected");
        assertThat(overlays()).containsExactly("a", "b", "c");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void assigningEveryColumnStoresOnlyTheCellsThatDiffer(boolean extension) {
        events(extension);
        expect("SELECT id, ts, a, IF(id = 7, 'x', b) AS b, IF(id IN (7, 8), 1, c) AS c FROM t");
        String upsert = "MERGE INTO t USING expected s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *";

        run(upsert, upsert);

        assertSame("SELECT * FROM t", "SELECT * FROM expected");
        assertThat(overlays()).containsExactly("b", "c");
        assertThat(rows("SELECT id FROM t WHERE _updated_at_version > 0")).containsExactly("7", "8");
        assertThat(version()).isEqualTo(1);
    }

    @Test
    void aChangeThatSqlCallsEqualIsStillStored() {
        useExtension(false);
        run(
                "CREATE TABLE t AS SELECT 0D AS d, 'a'" + (TestLine.SPARK_4 ? " COLLATE UTF8_LCASE" : "")
                        + " AS s, 1 AS id",
                "UPDATE t SET d = -d, s = 'A'");

        assertThat(rows("SELECT d, s FROM t")).containsExactly("-0.0,A");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE t SET big = a > 100",
                "MERGE INTO t USING (SELECT * FROM range(300)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET big = s.id > 100"
            })
    void aBackfillWritesOneColumnFileForEachFragmentWithNoShuffle(String backfill) {
        events(true);
        useTinySplits();
        run("DELETE FROM t WHERE id % 100 IN (0, 50, 99)", "ALTER TABLE t ADD COLUMN big BOOLEAN");

        assertThat(Executed.statement(spark, backfill).shuffles()).isZero();

        assertThat(about("SELECT kind, count(*) FROM t.files WHERE columns = array('big') GROUP BY 1"))
                .containsExactly("data,3");
        assertThat(rows("SELECT big, count(*), min(id) FROM t GROUP BY 1"))
                .containsExactly("false,97,1", "true,194,101");
        assertThat(rows("SELECT id FROM t WHERE big IS NULL")).isEmpty();
    }

    @Test
    void aShuffledJoinStillGivesOneOverlayForEachFragment() {
        events(true);
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");
        spark.conf().set("spark.sql.adaptive.enabled", "false");

        sql("UPDATE t SET c = 1 WHERE id IN (SELECT id * 2 FROM range(150))");

        assertThat(files("kind = 'overlay'")).hasSize(3);
        assertThat(number("SELECT sum(c) FROM t")).isEqualTo(150);
    }

    @Test
    void aDeleteOfWholeFragmentsTouchesOnlyMetadata() {
        events(true);

        assertThat(WatchedFiles.calls(() -> sql("DELETE FROM t WHERE ts < '1970-01-02'")))
                .noneMatch(call -> call.contains("/data"));
        assertThat(WatchedFiles.calls(() -> sql("DELETE FROM t WHERE length(b) = 3 AND id < 200")))
                .noneMatch(call -> call.matches("create .*/data/.*"));
        assertThat(rows("SELECT min(id), count(*) FROM t")).containsExactly("200,100");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void lineageSurvivesUpdatesAndMoves(boolean extension) {
        events(extension);
        String identity = "SELECT id, _row_id, _created_at_version, _insert_time FROM t WHERE id < 300";
        List<String> before = rows(identity);

        run("UPDATE t SET a = 0 WHERE id < 3", "UPDATE t SET ts = ts + INTERVAL 9 DAYS WHERE id IN (1, 150)");
        sql(
                "MERGE INTO t USING (SELECT explode(array(150, 500)) AS id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET ts = timestamp_seconds(5)"
                        + " WHEN NOT MATCHED THEN INSERT (id, ts) VALUES (s.id, timestamp_seconds(6))");
        sql("UPDATE t SET c = 4 WHERE _row_id = " + number("SELECT _row_id FROM t WHERE id = 2"));

        assertThat(rows(identity)).isEqualTo(before);
        assertThat(rows("SELECT id, _created_at_version, _updated_at_version FROM t WHERE _updated_at_version > 0"))
                .containsExactly("0,0,1", "1,0,2", "150,0,3", "2,0,4", "500,3,3");
        assertThat(number("SELECT count(DISTINCT _row_id) FROM t")).isEqualTo(301);
        assertThat(rows("SELECT id FROM t WHERE _insert_time > (SELECT min(_insert_time) FROM t)"))
                .containsExactly("500");
    }

    @Test
    void noStaleCertificateOrPartitionIsTrustedAfterTheLayoutChanges() {
        run(
                "CREATE TABLE t PARTITIONED BY (p) TBLPROPERTIES ('sort-order' = 'k') AS SELECT id, id AS k, id % 2 AS p FROM range(20)",
                "ALTER TABLE t SET TBLPROPERTIES ('sort-order' = 'id')");
        call("set_partitioning('t', 'bucket(2, id)')");
        run(
                "UPDATE t SET k = -k WHERE id > 15",
                "UPDATE t SET p = 7 WHERE id = 3",
                "ALTER TABLE t SET TBLPROPERTIES ('sort-order' = 'k')");

        assertThat(inOrder(sql("SELECT k FROM t ORDER BY k")).subList(0, 5))
                .containsExactly("-19", "-18", "-17", "-16", "0");
        assertThat(rows("SELECT id FROM t WHERE p = 7")).containsExactly("3");
        assertThat(number("SELECT count(*) FROM t WHERE p = 1")).isEqualTo(9);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSourceThatDiffersOnEachRunIsEvaluatedOnce(boolean extension) {
        events(extension);
        LongAccumulator calls = spark.sparkContext().longAccumulator();
        spark.udf()
                .register(
                        "draw",
                        functions
                                .udf(
                                        (org.apache.spark.sql.api.java.UDF1<Long, Long>) id -> {
                                            calls.add(1);
                                            return 2 * id + (long) (2 * Math.random());
                                        },
                                        DataTypes.LongType)
                                .asNondeterministic());

        if (!mergesRandomRows(
                extension,
                "MERGE INTO t USING (SELECT draw(id) AS id FROM range(100, 200)) s ON t.id = s.id"
                        + " WHEN MATCHED THEN UPDATE SET c = 1 WHEN NOT MATCHED THEN INSERT (id, c) VALUES (s.id, 1)")) {
            return;
        }

        assertThat(calls.value()).isEqualTo(100);
        assertThat(number("SELECT sum(c) FROM t")).isEqualTo(100);
    }

    @Test
    void aStatementThatMatchesNothingCommitsNothing() {
        events(true);

        run(
                "UPDATE t SET a = 1 WHERE false",
                "UPDATE t SET a = 1 WHERE id % 2 = 5",
                "DELETE FROM t WHERE id > 999",
                "EXPLAIN UPDATE t SET a = 1");

        assertThat(version()).isZero();
    }

    @Test
    void aRetriedTaskWritesEachRowOnce() {
        sql("CREATE TABLE t AS SELECT id, 0 AS n FROM range(0, 10, 1, 1)");
        for (String statement : List.of(
                "INSERT INTO t (id, n) SELECT id, 0 FROM range(10, 20, 1, 1)",
                "UPDATE t SET n = n + 1 WHERE id % 2 = 0")) {
            AtomicBoolean first = new AtomicBoolean(true);
            WatchedFiles.with(
                    (call, path, done) -> {
                        if (call.equals("create") && done && path.endsWith(".parquet") && first.getAndSet(false)) {
                            throw new IOException("disk hiccup");
                        }
                    },
                    () -> sql(statement));
            assertThat(first).isFalse();
        }

        assertThat(rows("SELECT count(*), count(DISTINCT id), sum(n) FROM t")).containsExactly("20,20,10");
    }

    /** A runtime filter on the target must not draw from the source a second time. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRandomSourceThatOnlyUpdatesIsNotEvaluatedAgainForAFilter(boolean broadcast) {
        sql(
                "CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id % 40 AS p, 'x' AS s, 0 AS n FROM range(0, 40000, 1, 1)");
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", broadcast ? "10000" : "-1");
        spark.conf().set("spark.sql.optimizer.dynamicPartitionPruning.reuseBroadcastOnly", false);
        spark.udf()
                .register(
                        "draw",
                        functions
                                .udf(
                                        (org.apache.spark.sql.api.java.UDF1<Long, Long>)
                                                id -> 10 * id + (long) (10 * Math.random()),
                                        DataTypes.LongType)
                                .asNondeterministic());
        if (mergesRandomRows(
                true,
                "MERGE INTO t USING (SELECT draw(id) AS p FROM range(5) WHERE id < 4) s ON t.p = s.p WHEN MATCHED THEN UPDATE SET n = 1")) {
            assertThat(number("SELECT sum(n) FROM t")).isEqualTo(4000);
        }
    }

    @Test
    void aNarrowMergeLeavesRequiredColumnsAlone() {
        run(
                "CREATE TABLE t (id INT NOT NULL, name STRING NOT NULL, n INT)",
                "INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0)",
                "MERGE INTO t USING (SELECT * FROM range(2, 4)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = 1 WHEN NOT MATCHED THEN INSERT (id, name) VALUES (s.id, 'c')");
        assertThat(rows("SELECT * FROM t")).containsExactly("1,a,0", "2,b,1", "3,c,null");
    }

    /** Without the extension, Spark 4.2 and later refuse such a source themselves. */
    private boolean mergesRandomRows(boolean extension, String merge) {
        if (extension || !SparkVersions.isAtLeast("4.2")) {
            sql(merge);
            return true;
        }
        assertThatThrownBy(() -> sql(merge)).hasMessageContaining("NON_DETERMINISTIC");
        return false;
    }
}
