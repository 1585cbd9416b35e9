package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever Spark holds on to, be it cached rows, a view or a DataFrame, a query sees the commits made before it. */
class FreshRowsTest extends TwoDaysTest {
    @AfterEach
    void clearCache() {
        spark.catalog().clearCache();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cachedRowsFollowEveryKindOfCommit(boolean extension) throws Exception {
        createTable(extension);
        sql("SELECT 5 AS id, TIMESTAMP '2026-03-05 00:00:00' AS ts")
                .write()
                .parquet(folder("_files").toString());
        byPath().cache().createOrReplaceTempView("by_path");
        run("CACHE TABLE t", "CACHE TABLE counted AS SELECT (SELECT count(id + 1) FROM t) AS id");
        Consumer<List<String>> expect = ids -> {
            assertThat(ids("t")).isEqualTo(ids);
            assertThat(ids("by_path")).isEqualTo(ids);
            assertThat(number("TABLE counted")).isEqualTo(ids.size());
        };

        insert(name() + ".branch_b", 3);
        expect.accept(List.of("1", "2"));
        call("fast_forward('t', 'main', 'b')");
        expect.accept(List.of("1", "2", "3"));
        call("rollback_to_snapshot('t', 1)");
        expect.accept(List.of("1", "2"));
        sql("SELECT 4 AS id, now() AS ts")
                .write()
                .format("varve")
                .mode("append")
                .save(folder("t").toString());
        expect.accept(List.of("1", "2", "4"));
        call("add_files('t', '" + folder("_files") + "')");
        expect.accept(List.of("1", "2", "4", "5"));
        sql("DELETE FROM t WHERE id = 1");
        expect.accept(List.of("2", "4", "5"));
        sql("DELETE FROM t");
        expect.accept(List.of());
        assertThat(spark.table("by_path").queryExecution().withCachedData().toString())
                .contains("InMemoryRelation");
    }

    @Test
    void aCachedRollUpFollowsMaterialize() {
        createTable(true);
        run("CREATE TABLE daily (day DATE, id BIGINT) PARTITIONED BY (day)", "CACHE TABLE daily");

        call("materialize('" + namespace
                + ".daily', 't', 'SELECT date(ts) AS day, count(*) AS id FROM source GROUP BY 1')");

        assertThat(ids("daily")).containsExactly("1", "1");
    }

    @Test
    void aCacheThatIsNotFilledYetOutlivesCompactionAndExpiry() {
        createTable(true);
        Dataset<Row> named = spark.table("t").select("id").cache();
        Dataset<Row> byPath = byPath().select("id").cache();

        call("delete_branch('t', 'b')");
        call("rewrite_data_files('t', force => true)");
        call("expire_snapshots('t', older_than => current_timestamp())");

        assertThat(List.of(rows(named), rows(byPath))).containsOnly(List.of("1", "2"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void viewsAndDataFramesSeeLaterCommits(boolean ofPath) {
        createTable(false);
        Dataset<Row> rows = ofPath ? byPath() : spark.table("t");
        rows.createOrReplaceTempView("v");
        Dataset<Row> pinned = spark.read()
                .format("varve")
                .option("versionAsOf", 1)
                .load(folder("t").toString());

        insert("t", 3);
        assertThat(ids("v")).containsExactly("1", "2", "3");
        assertThat(List.of(rows.count(), pinned.count())).containsExactly(3L, 2L);
        sql("UPDATE t SET id = id + 10");
        insert("t", 4);
        sql("DELETE FROM v WHERE ts > '2026-03-03'");
        assertThat(ids("t")).containsExactly("11", "12");
        rows.where("id = 11")
                .write()
                .format("varve")
                .mode("overwrite")
                .save(folder("t").toString());
        sql("ALTER TABLE t ADD COLUMN n INT FIRST");
        assertThat(rows(rows.select("id"))).containsExactly("11");
    }

    @Test
    void aDataFrameWhoseColumnsAreGoneIsRefused() {
        createTable(false);
        Dataset<Row> rows = byPath();

        sql("ALTER TABLE t RENAME COLUMN id TO key");

        assertRefused(rows::count, "VARVE_SCHEMA_CHANGED", "again");
    }

    @Test
    void bothSidesOfASelfJoinSeeOneVersion() {
        createTable(false);
        byPath().createOrReplaceTempView("v");
        insert("t", 3);
        Dataset<Row> both = sql("SELECT id FROM v UNION ALL SELECT -id FROM v");
        AtomicBoolean first = new AtomicBoolean(true);
        SparkSession other = otherSession();

        // A rival commits once the first scan has found its version.
        WatchedFiles.with(
                (call, path, done) -> {
                    if (path.endsWith(".list") && first.getAndSet(false)) {
                        CompletableFuture.runAsync(
                                        () -> other.withActive(() -> other.sql("TRUNCATE TABLE t")),
                                        task -> new Thread(task).start())
                                .join();
                    }
                },
                () -> both.queryExecution().executedPlan());

        assertThat(first).isFalse();
        assertThat(rows(both)).containsExactly("-1", "-2", "-3", "1", "2", "3");
    }

    @Test
    void cachedRowsOfOneBranchAreNotServedForAnother() {
        createTable(true);
        insert(name() + ".branch_b", 3);
        run("ALTER TABLE t SET TBLPROPERTIES ('write.wap.enabled' = 'true')", "CACHE TABLE t");

        spark.conf().set("spark.wap.branch", "b");
        assertThat(ids("t")).containsExactly("1", "2", "3");
        insert("t", 4);
        assertThat(ids("t")).containsExactly("1", "2", "3", "4");

        spark.conf().unset("spark.wap.branch");
        assertThat(ids("t")).containsExactly("1", "2");
    }
}
