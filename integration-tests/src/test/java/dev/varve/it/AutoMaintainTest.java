package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.operations.FenceOrphans;
import dev.varve.spark.Procedures;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.Test;

/** Tiered maintenance, by {@code maintain} and after each commit. */
class AutoMaintainTest extends MaintenanceTestBase {
    private void large(String properties) {
        sql(
                "CREATE TABLE t PARTITIONED BY (days(ts)) TBLPROPERTIES ('compression' = 'none'" + properties
                        + ") AS SELECT id, timestamp_seconds(id) AS ts, sha2(string(id), 512) AS text FROM range(0, 10000, 1, 1)");
    }

    @Test
    void lateRowsAndSmallUpdatesAreMergedWithoutRewritingTheLargeFragment() {
        large("");
        Path day = files("true").get(0);
        for (int i = 1; i <= 2; i++) {
            run(
                    "INSERT INTO t VALUES (-" + i + ", timestamp_seconds(5), '')",
                    "UPDATE t SET text = 'v" + i + "' WHERE id IN (7, " + i + ")");
        }
        List<String> before = everything();

        assertThat(inOrder(call("maintain('t')").drop("size_bytes")))
                .startsWith("rewrite_data_files,2,compacted fragments", "rewrite_data_files,1,folded fragments");

        assertThat(everything()).isEqualTo(before);
        assertThat(rows("SELECT id FROM t WHERE text = 'v2'")).containsExactly("2", "7");
        assertThat(files("size_bytes > 20000")).containsExactly(day);
        assertThat(files("kind = 'overlay'")).hasSize(1);
        assertThat(rows(call("maintain('t')"))).isEmpty();
        assertSound();
    }

    @Test
    void commitsKeepTheFilesFewByThemselvesAndALiveExportFollows() {
        large(", 'auto-maintain' = 'true', 'unique-key' = 'ts, id', 'export-refresh' = 'on-commit'");
        call("export_iceberg('t', '" + folder("_export") + "')");
        Path day = files("true").get(0);

        for (int i = 1; i <= 13; i++) {
            sql("INSERT INTO t VALUES (-" + i + ", timestamp_seconds(5), ''), (" + i + ", timestamp_seconds(" + i
                    + "), 'corrected')");
        }

        assertThat(files("true")).hasSizeLessThanOrEqualTo(9).contains(day);
        assertThat(rows("SELECT count(*), count_if(text = 'corrected') FROM t")).containsExactly("10013,13");
        assertThat(IcebergGenerics.read(new HadoopTables(new Configuration())
                                .load(folder("_export").toString()))
                        .build())
                .hasSize(10013)
                .filteredOn(row -> row.getField("text").equals("corrected"))
                .hasSize(13);
        assertSound();
    }

    @Test
    void failingMaintenanceDoesNotFailTheWriteAndTheNextOneMakesUp() {
        sql("CREATE TABLE t (id INT) TBLPROPERTIES ('auto-maintain' = 'yes')");

        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("open") && path.endsWith(".parquet")) {
                        throw new IOException("no reading today");
                    }
                },
                () -> IntStream.range(0, 7).forEach(id -> sql("INSERT INTO t VALUES (" + id + ")")));
        assertThat(fragments()).hasSize(7);
        sql("INSERT INTO t VALUES (7)");

        assertThat(fragments()).hasSize(1);
        assertThat(number("SELECT sum(id) FROM t")).isEqualTo(28);
    }

    @Test
    void nowAndThenACommitAlsoAppliesRetentionAndExpiresHistory() {
        run(
                "CREATE TABLE t (id INT, ts TIMESTAMP) PARTITIONED BY (days(ts))",
                "INSERT INTO t VALUES (1, TIMESTAMP '2001-01-01')",
                "ALTER TABLE t SET TBLPROPERTIES ('auto-maintain' = 'true', 'data-retention' = '30 days', 'history-retention' = '0')");
        while (version() < 100) {
            Committer.commit(store(), store().latest(), new FenceOrphans(0), CommitContext.main());
        }

        sql("INSERT INTO t VALUES (2, now())");

        assertThat(rows("SELECT id FROM t")).containsExactly("2");
        assertThat(store().floor()).isGreaterThan(100);
    }

    @Test
    void maintainTakesAPathOrANamespaceAndGoesOnPastATableThatFails() throws IOException {
        for (String table : List.of("a", "t", "inner.u")) {
            run(
                    "CREATE TABLE " + namespace + "." + table + " AS SELECT 1 AS id",
                    "INSERT INTO " + namespace + "." + table + " VALUES (2)");
        }
        Map<String, String> all = Map.of("namespace", "lake." + namespace);

        assertThat(rows(call("maintain(namespace => '" + namespace + "', dry_run => true)")
                        .where("action = 'rewrite_data_files'")
                        .select("table_name")))
                .containsExactly(
                        "lake." + namespace + ".a", "lake." + namespace + ".inner.u", "lake." + namespace + ".t");
        assertThat(Procedures.call(
                                Sparks.PLAIN.newSession(),
                                "maintain",
                                Map.of("path", folder("inner/u").toString()))
                        .count())
                .isPositive();
        FileUtils.cleanDirectory(folder("a/data").toFile());
        assertRefused(() -> Procedures.call(spark, "maintain", all), "VARVE_MAINTENANCE_INCOMPLETE", namespace + ".a]");

        assertThat(fragments()).hasSize(1);
        assertRefused(() -> call("maintain('t', path => '/x')"), "VARVE_INVALID_ARGUMENT", "exactly one");
        assertRefused(() -> call("maintain(namespace => 'absent')"), "VARVE_INVALID_NAME", "no namespace");
    }

    @Test
    void maintainReportsTheRowsThatItMayNotDelete() {
        sql(
                "CREATE TABLE t PARTITIONED BY (days(ts)) TBLPROPERTIES ('data-retention' = '1 day', 'delta.appendOnly' = 'true') AS SELECT TIMESTAMP '2001-01-01' AS ts");

        assertThat(rows(call("maintain('t')").select("action", "count"))).containsExactly("left,1");
    }
}
