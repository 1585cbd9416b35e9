package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The session's transaction and note, and the note of data retention. */
class CommitSettingsTest extends StreamTest {
    private void transaction(long version) {
        run("SET spark.varve.txnAppId = job", "SET spark.varve.txnVersion = " + version);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStatementOfAnyKindRunsOncePerVersion(boolean extension) {
        useExtension(extension);
        transaction(0);
        sql("CREATE TABLE t (id INT, n INT)");
        List<String> statements = List.of(
                "INSERT INTO t VALUES (1, 0), (2, 0)",
                "UPDATE t SET n = n + 1",
                "MERGE INTO t USING (SELECT 1 AS id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 10",
                "MERGE INTO t USING (SELECT 3 AS id) s ON false WHEN NOT MATCHED THEN INSERT (id, n) VALUES (3, 0)",
                "DELETE FROM t WHERE id = (SELECT max(id) FROM t)",
                "INSERT OVERWRITE t SELECT id, 2 * n FROM t");

        for (int i = 0; i < statements.size(); i++) {
            transaction(i);
            run(statements.get(i), statements.get(i));
        }
        sql("TRUNCATE TABLE t");

        assertThat(rows("TABLE t")).containsExactly("1,22", "2,2");
        assertThat(version()).isEqualTo(statements.size());
    }

    @Test
    void aTransactionThatWouldLoseRowsIsRefused() {
        sql("CREATE TABLE t (id BIGINT)");
        sql("SET spark.varve.txnAppId = job");
        assertRefused(() -> sql("INSERT INTO t VALUES (1)"), "VARVE_CONFLICTING_OPTIONS", "Only one");

        transaction(1);
        assertRefused(
                () -> sql("FROM range(2) INSERT INTO t SELECT id INSERT INTO t SELECT id + 2"),
                "VARVE_CONFLICTING_OPTIONS",
                "several inserts");
    }

    @Test
    void aDeleteOfNoRowsRecordsItsTransactionInAnyLetterCase() {
        run("CREATE TABLE t (id INT)", "SET spark.varve.txnappid = job", "SET spark.varve.TXNVERSION = 1");
        sql("DELETE FROM t WHERE id = 1");
        spark.sql("SELECT 1 AS id")
                .write()
                .option("txnAppId", "other")
                .option("txnVersion", 1)
                .format("varve")
                .mode("append")
                .save(folder("t").toString());

        sql("DELETE FROM t WHERE id = 1");

        assertThat(rows("TABLE t")).containsExactly("1");
        sql("SET spark.varve.txnVersion = 2");
        assertRefused(() -> sql("DELETE FROM t"), "VARVE_CONFLICTING_OPTIONS", "letter cases");
    }

    @Test
    void theBatchesOfAStreamNeverShareAVersion() throws Exception {
        run(
                "CREATE TABLE t AS SELECT 1 AS id",
                "INSERT INTO t VALUES (2)",
                "CREATE TABLE sums AS SELECT 0 AS total",
                "CREATE TABLE copy (id INT)");
        transaction(7);
        String name = catalog() + "." + namespace + ".sums";
        Dataset<Row> ids = stream().option("maxFilesPerTrigger", 1).table("t");
        Function<Boolean, VoidFunction2<Dataset<Row>, Long>> addTwice = ownVersion -> (batch, id) -> {
            if (ownVersion) {
                batch.sparkSession().conf().set("spark.varve.txnVersion", id);
            }
            batch.createOrReplaceTempView("batch");
            String merge =
                    "MERGE INTO " + name + " USING batch ON true WHEN MATCHED THEN UPDATE SET total = total + id";
            batch.sparkSession().sql(merge);
            batch.sparkSession().sql(merge);
        };

        assertRefused(
                () -> once(ids, "c").foreachBatch(addTwice.apply(false)).start().awaitTermination(),
                "VARVE_CONFLICTING_OPTIONS",
                "batch 0");
        once(ids, "c").foreachBatch(addTwice.apply(true)).start().awaitTermination();
        once(ids, "sink").toTable("copy").awaitTermination();

        assertThat(rows("TABLE sums")).containsExactly("3");
        assertThat(rows("TABLE copy")).containsExactly("1", "2");
    }

    @Test
    void aNoteIsShownWithItsSnapshot() throws Exception {
        run(
                "CREATE TABLE t (id BIGINT)",
                "SET spark.varve.userMetadata = it's ticket 7",
                "INSERT INTO t VALUES (1), (2)",
                "DELETE FROM t WHERE id = 1");
        spark.range(1).writeTo("t").option("userMetadata", "own").append();
        call("rollback_to_snapshot('t', 1)");

        assertThat(about("SELECT snapshot_id, user_metadata FROM t.snapshots"))
                .containsExactly("0,null", "1,it's ticket 7", "2,it's ticket 7", "3,own", "4,it's ticket 7");
        assertRefused(
                () -> spark.range(1)
                        .writeTo("t")
                        .option("userMetadata", "x".repeat(4097))
                        .append(),
                "VARVE_INVALID_VALUE",
                "4096");
    }

    @Test
    void aStreamOfNewRowsPassesOverRetentionButNotOverADelete() throws Exception {
        sql(
                "CREATE TABLE t TBLPROPERTIES ('event-time-column' = 'ts', 'data-retention' = '1 day') AS SELECT id, timestamp_seconds(id * 9e9) AS ts FROM range(0, 3, 1, 1)");
        Dataset<Row> ids = stream().table("t").select("id");
        drain(ids, "c");

        call("maintain('t')");
        sql("INSERT INTO t VALUES (5, NULL)");
        assertThat(drain(ids, "c")).containsExactly("5");
        assertThat(about("SELECT id FROM t.changes WHERE _change_type = 'delete'"))
                .containsExactly("0");

        sql("DELETE FROM t WHERE id = 1");
        assertRefused(() -> drain(ids, "c"), "VARVE_STREAM_SAW_CHANGE");
    }
}
