package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.operations.PinExport;
import dev.varve.internal.spark.catalyst.SparkVersions;
import dev.varve.internal.storage.TableStore;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;

/**
 * Reads tables that use every feature of format 1: the one that is checked in, which must never be written again,
 * and those that the builds for each Spark line leave under {@code target/lines}.
 */
class GoldenTableTest extends LakeTest {
    private static final Path GOLDEN = Path.of("src/test/resources/golden/format-1");
    private static final Path LINES = Path.of("target/lines");

    /** Imports and exports are named by absolute paths, so they go through a mount that can lead anywhere. */
    @Override
    Map<String, String> storage() {
        return Map.of(
                WAREHOUSE_KEY,
                Sparks.WAREHOUSE.toString(),
                "fs.viewfs.impl.disable.cache",
                "true",
                "fs.viewfs.mounttable.golden.link./outside",
                folder("outside").toUri().toString());
    }

    @Test
    void theCheckedInTableIsReadWholeAndWrittenTo() throws Exception {
        check(GOLDEN);
    }

    @Test
    void aTableOfAnySparkLineIsReadOnThisOne() throws Exception {
        write();
        File own = LINES.resolve(spark.version()).toFile();
        FileUtils.deleteDirectory(own);
        FileUtils.copyDirectory(
                folder("").toFile(), own, file -> !file.getName().matches("[._].*"));
        for (File line : LINES.toFile().listFiles()) {
            check(line.toPath());
        }
    }

    private void write() throws Exception {
        run("""
CREATE TABLE t (id INT NOT NULL COMMENT 'the key', ts TIMESTAMP, until TIMESTAMP, n INT, old STRING, gone DOUBLE,
  every STRUCT<b BOOLEAN, i8 TINYINT, i16 SMALLINT, f FLOAT, d DOUBLE, small DECIMAL(5, 2), big DECIMAL(30, 2),
    bytes BINARY, day DATE, local TIMESTAMP_NTZ, list ARRAY<INT>, pairs MAP<STRING, INT>,
    months INTERVAL YEAR TO MONTH, seconds INTERVAL DAY TO SECOND>)
PARTITIONED BY (days(ts)) TBLPROPERTIES ('event-end-time-column' = 'until', 'bloom-filter-columns' = 'old',
  'allow-window' = 'true', 'page-row-limit' = '2', 'history-retention' = '36500 days')""", """
INSERT INTO t SELECT id, timestamp_seconds(id * 21600), timestamp_seconds(id * 21600 + 90000), 0, 'v' || id, 1,
  IF(id = 2, struct(true, 1Y, 2S, 1.5F, double('NaN'), 1.25, 1e20BD, x'41', DATE '0001-01-01',
    TIMESTAMP_NTZ '2026-03-01 10:00', array(1, NULL), map('k', 2), INTERVAL '1-2' YEAR TO MONTH,
    INTERVAL '1 02:03:04' DAY TO SECOND), NULL)
FROM range(0, 12, 1, 1)""");
        call("create_tag('t', 'loaded')");
        sql("UPDATE t SET n = 1 WHERE id IN (1, 5)");
        call("expire_snapshots('t', TIMESTAMP '2999-01-01')");
        call("rewrite_data_files(table => 't', force => true, where => 'id = 5')");
        run(
                "ALTER TABLE t RENAME COLUMN old TO name",
                "ALTER TABLE t DROP COLUMN gone",
                "ALTER TABLE t ALTER COLUMN n TYPE BIGINT",
                "ALTER TABLE t ADD COLUMN twice INT",
                "UPDATE t SET twice = 2 * id",
                "UPDATE t SET name = name WHERE id = 0",
                "DELETE FROM t WHERE id = 3 OR id >= 8",
                "UPDATE t SET ts = ts + INTERVAL 1 HOUR WHERE id = 6");
        spark.table("t")
                .limit(0)
                .writeTo("t")
                .option("window", "1970-01-05..1970-01-06")
                .option("sourceDataHash", "nothing")
                .option("txnAppId", "job")
                .option("txnVersion", "7")
                .overwrite(functions.lit(true));
        call("set_partitioning('t', 'bucket(2, id), name')");
        sql("ALTER TABLE t SET TBLPROPERTIES ('sort-order' = 'id, ts', 'compression' = 'snappy')");
        sql("SELECT 20 AS id, timestamp_seconds(0) AS ts, 'imported' AS name")
                .write()
                .partitionBy("name")
                .parquet(folder("outside/source").toString());
        call("add_files('t', 'viewfs://golden/outside/source')");
        sql("UPDATE t SET n = 9 WHERE id = 20");
        call("create_branch('t', 'next')");
        sql("INSERT INTO " + namespace + ".t.branch_next VALUES (30, NULL, NULL, NULL, NULL, NULL, NULL)");
        TableStore store = store("t");
        Committer.commit(
                store, store.latest(), new PinExport("viewfs://golden/outside/export@18", 18L), CommitContext.main());

        run(
                "CREATE TABLE clocks (day DATE, arrived TIMESTAMP, due DATE, code CHAR(2)) PARTITIONED BY (years(day), hours(arrived), months(due))"
                        + " TBLPROPERTIES ('event-time-column' = 'day', 'insert-time-column' = 'arrived')",
                "INSERT INTO clocks VALUES (DATE '1969-12-31', TIMESTAMP '2026-03-01 10:30', DATE '2026-04-02', 'a')");
        if (SparkVersions.isAtLeast("4.1")) {
            sql(
                    "CREATE TABLE newer AS SELECT parse_json('[1]') AS v, make_time(1, 2, 3) AS at, 'Ab' COLLATE UTF8_LCASE AS s");
        }
    }

    private void check(Path stored) throws Exception {
        FileUtils.deleteDirectory(folder("").toFile());
        FileUtils.copyDirectory(stored.toFile(), folder("").toFile());
        useExtension(true);

        assertThat(
                        inOrder(
                                sql(
                                        "SELECT id, unix_seconds(ts) / 3600, n, name, twice, _created_at_version, _updated_at_version FROM t ORDER BY id")))
                .as(stored.toString())
                .containsExactly(
                        "0,0.0,0,v0,0,1,11",
                        "1,6.0,1,v1,2,1,10",
                        "2,12.0,0,v2,4,1,10",
                        "4,24.0,0,v4,8,1,10",
                        "5,30.0,1,v5,10,1,10",
                        "6,37.0,0,v6,12,1,13",
                        "7,42.0,0,v7,14,1,10",
                        "20,0.0,9,imported,null,17,18");
        assertThat(rows("SELECT string(every) FROM t WHERE name = 'v2'"))
                .containsExactly(
                        "{true, 1, 2, 1.5, NaN, 1.25, 100000000000000000000.00, A, 0001-01-01, 2026-03-01 10:00:00, [1, null], {k -> 2}, INTERVAL '1-2' YEAR TO MONTH, INTERVAL '1 02:03:04' DAY TO SECOND}");
        assertSame(
                "SELECT id, _row_id, _insert_time FROM t WHERE id < 20",
                "SELECT id, _row_id, _insert_time FROM t VERSION AS OF 'loaded' WHERE id < 8 AND id <> 3");
        assertThat(rows("SELECT count(old), sum(gone) FROM t VERSION AS OF 'loaded'"))
                .containsExactly("12,12.0");
        assertThat(about("SELECT count(*), max(id) FROM t.branch_next")).containsExactly("9,30");
        assertThat(rows(spark.read()
                        .option("eventTimeFrom", "1970-01-03 12:00")
                        .table("t")
                        .select("id")))
                .containsExactly("6", "7");
        assertThat(about("SELECT id, _change_type FROM t.changes WHERE _commit_version = 13"))
                .containsExactly("6,update_postimage", "6,update_preimage");
        assertThat(about("SELECT rows FROM t.partitions WHERE source_data_hash = 'nothing'"))
                .containsExactly("0", "0");
        assertThat(about("SELECT DISTINCT kind, imported FROM t.files"))
                .containsExactly("data,false", "data,true", "deletion,false", "overlay,false");
        assertThat(store("t").latest().exports()).hasSize(1);
        assertRefused(() -> sql("SELECT * FROM t VERSION AS OF 0"), "VARVE_VERSION_EXPIRED", "expired");
        assertThat(rows(call("verify('t', true)"))).isEmpty();

        assertThat(
                        rows(
                                "SELECT _insert_time, code FROM clocks WHERE day < '1970-01-01' AND due > '2026-04-01' AND arrived > '2026-03-01'"))
                .containsExactly("2026-03-01T10:30:00Z,a ");
        if (SparkVersions.isAtLeast("4.1") && Files.exists(folder("newer"))) {
            assertThat(rows("SELECT string(v), string(at) FROM newer WHERE s = 'aB'"))
                    .containsExactly("[1],01:02:03");
        }

        spark.table("t")
                .writeTo("t")
                .option("txnAppId", "job")
                .option("txnVersion", "7")
                .append();
        sql("UPDATE t SET n = n + 1");
        call("rewrite_data_files(table => 't', force => true)");
        assertThat(rows("SELECT count(*), sum(n) FROM t")).containsExactly("8,19");
    }
}
