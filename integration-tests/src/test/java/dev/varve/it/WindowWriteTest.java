package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WindowWriteTest extends LakeTest {
    private void write(String rows, String window, String hash) {
        sql("SELECT id, timestamp(day) AS ts FROM VALUES " + rows + " AS v(id, day) WHERE id > 0")
                .write()
                .format("varve")
                .mode("overwrite")
                .option("window", window)
                .option("sourceDataHash", hash)
                .save(folder("t").toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"days(ts)", "days(ts), bucket(2, id)"})
    void aWindowIsReplacedExactlyAndOnlyWhenItsSourceDiffers(String partitioning) {
        run(
                "CREATE TABLE t (id INT, ts TIMESTAMP) PARTITIONED BY (" + partitioning
                        + ") TBLPROPERTIES ('allow-window' = 'true')",
                "INSERT INTO t SELECT id, timestamp('2026-03-0' || id) FROM range(1, 5)");
        write("(20, '2026-03-02')", "2026-03-02..2026-03-03", "a");
        assertThat(rows("SELECT id FROM t")).containsExactly("1", "20", "4");
        assertThat(about("SELECT key, rows, source_data_hash FROM t.partitions"))
                .containsExactly("2026-03-01,1,null", "2026-03-02,1,a", "2026-03-03,0,a", "2026-03-04,1,null");

        write("(21, '2026-03-02')", "2026-03-02..2026-03-03", "a");
        assertRefused(
                () -> write("(22, '2026-03-02'), (23, '2026-03-04')", "2026-03-02..2026-03-03", "b"),
                "VARVE_ROW_OUTSIDE_WINDOW",
                "2026-03-04",
                "Nothing was changed");
        assertThat(version()).isEqualTo(2);

        for (String change :
                List.of("INSERT INTO t VALUES (30, TIMESTAMP '2026-03-03')", "DELETE FROM t WHERE id = 20")) {
            sql(change);
            write("(20, '2026-03-02')", "2026-03-02..2026-03-03", "a");
            assertThat(rows("SELECT id FROM t")).containsExactly("1", "20", "4");
        }
        write("(31, '2026-03-03')", "2026-03-03", "b");
        assertThat(about("SELECT rows, source_data_hash FROM t.partitions WHERE key = '2026-03-03'"))
                .containsExactly("1,b");
    }

    @Test
    void windowsThatTheTableDoesNotAcceptAreRefusedWithTheForm() {
        sql(
                "CREATE TABLE t (id INT, ts TIMESTAMP) PARTITIONED BY (days(ts)) TBLPROPERTIES ('partition-start' = '2026-01-01')");
        for (String window : List.of("2026-02-29", "2026-13", "20260821")) {
            assertRefused(() -> write("(0, '')", window, "a"), "VARVE_INVALID_PARTITION_KEY", window, "2026-08-21");
        }
        assertRefused(
                () -> write("(0, '')", "2026-03-02..2026-03-01", "a"),
                "VARVE_INVALID_WINDOW",
                "2026-03-01..2026-03-02");
        assertRefused(() -> write("(0, '')", "2026-03", "a"), "VARVE_WRONG_GRANULARITY", "2026-08-21");
        assertRefused(
                () -> write("(0, '')", "2026-03-01..2026-03-03", "a"),
                "VARVE_WINDOW_NOT_ALLOWED",
                "3 partitions",
                "allow-window");
        assertRefused(() -> write("(0, '')", "2025-12-31", "a"), "VARVE_WINDOW_BEFORE_START", "2026-01-01");
        assertThat(version()).isZero();
    }

    @Test
    void aListSpaceFollowsItsDeclaredOrderAndRefusesOtherValues() throws Exception {
        run(
                "CREATE TABLE t (id INT, region STRING) PARTITIONED BY (region) TBLPROPERTIES ('partition-values.region' = 'us, eu, ap', 'allow-window' = 'true')",
                "INSERT INTO t VALUES (1, 'us'), (2, 'eu'), (3, 'ap')");
        sql("SELECT 4 AS id, 'eu' AS region")
                .writeTo("t")
                .option("window", "us..eu")
                .overwrite(functions.lit(true));
        assertThat(rows(spark.read().option("window", "eu..ap").table("t"))).containsExactly("3,ap", "4,eu");
        assertThat(about("SELECT key, rows FROM t.partitions")).containsExactly("ap,1", "eu,1", "us,0");
        assertRefused(() -> sql("INSERT INTO t VALUES (5, 'mars')"), "VARVE_UNDECLARED_PARTITION_VALUE", "mars");
    }

    @Test
    void aTransactionIsAppliedOnceAndARollbackForgetsIt() throws Exception {
        sql("CREATE TABLE t (id BIGINT)");
        for (long batch : List.of(1L, 2L, 2L, 1L)) {
            sql("SELECT " + batch + "L AS id")
                    .writeTo("t")
                    .option("txnAppId", "job")
                    .option("txnVersion", "" + batch)
                    .append();
        }
        assertThat(rows("SELECT * FROM t")).containsExactly("1", "2");
        call("rollback_to_snapshot('t', 1)");
        sql("SELECT 3L AS id")
                .write()
                .format("varve")
                .mode("append")
                .option("txnAppId", "job")
                .option("txnVersion", 2)
                .save(folder("t").toString());
        assertThat(rows("SELECT * FROM t")).containsExactly("1", "3");
    }

    @Test
    void aHashSkipsAnOverwriteOnlyIfItWouldPutBackWhatIsThere() {
        sql("CREATE TABLE t (id BIGINT, p BIGINT) PARTITIONED BY (p)");
        java.util.function.BiConsumer<String, String> replace =
                (where, hash) -> sql("SELECT id, id DIV 2 AS p FROM range(6)")
                        .where(where)
                        .write()
                        .format("varve")
                        .mode("overwrite")
                        .option("replaceWhere", where)
                        .option("sourceDataHash", hash)
                        .save(folder("t").toString());
        replace.accept("p = 0", "a");
        replace.accept("p = 0", "a");
        assertThat(version()).isEqualTo(1);

        for (String wider : List.of("p IN (0, 1)", "id % 6 = 4", "id % 6 = 5")) {
            replace.accept(wider, "a");
        }
        assertThat(rows("SELECT * FROM t")).hasSize(6);
        sql("DELETE FROM t WHERE p = 1");
        replace.accept("p IN (0, 1)", "a");
        assertThat(rows("SELECT * FROM t")).hasSize(6);

        sql("SELECT 9L AS id, 0L AS p")
                .write()
                .format("varve")
                .mode("overwrite")
                .option("partitionOverwriteMode", "dynamic")
                .option("sourceDataHash", "a")
                .save(folder("t").toString());
        assertThat(version()).isEqualTo(6);
        assertThat(folder("t").resolve("data").toFile().list()).hasSize(7);
    }

    @Test
    void optionsThatWouldHaveNoEffectAreRefused() {
        assertRefused(
                () -> sql("SELECT now() AS ts")
                        .write()
                        .format("varve")
                        .option("window", "2026-03-01")
                        .saveAsTable("t"),
                "VARVE_CONFLICTING_OPTIONS",
                "overwrite a table that exists");
        sql("CREATE TABLE t PARTITIONED BY (days(ts)) AS SELECT now() AS ts");
        assertRefused(
                () -> spark.read().option("startingVersion", 1).table("t").count(),
                "VARVE_UNSUPPORTED_OPTION",
                "t.changes");
        assertRefused(
                () -> rows(spark.read().option("window", "2026-03-01").table(namespace + ".t.files")),
                "VARVE_UNSUPPORTED_OPTION",
                "To select rows of a system table, use WHERE");
    }
}
