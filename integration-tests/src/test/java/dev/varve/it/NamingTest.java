package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.Trigger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a name refers to, where the {@link GridTest} does not reach: several parts that must agree, and DDL. */
class NamingTest extends TwoDaysTest {
    @Test
    void aSnapshotIdIsThatSnapshotOnWhicheverBranchMadeIt() {
        sql("CREATE TABLE t (id INT, ts TIMESTAMP)");
        call("create_branch('t', 'b')");
        insert(name() + ".branch_b", 1);
        call("fast_forward('t', 'main', 'b')");
        assertThat(about("SELECT snapshot_id FROM t.refs WHERE name = 'main'")).containsExactly("2");

        assertThat(rows(spark.read().option("snapshot-id", 2).table("t").select("id")))
                .containsExactly("1");
        assertThat(rows(spark.read()
                        .option("snapshot-id", 2)
                        .option("branch", "main")
                        .table("t")
                        .select("id")))
                .containsExactly("1");
    }

    @Test
    void partsOfANameThatDisagreeAreRefused() {
        createTable(true);
        call("create_tag('t', 'g')");
        insert(name() + ".branch_b", 3);

        for (ThrowingCallable read : List.<ThrowingCallable>of(
                () -> rows(spark.read().option("branch", "main").table(name() + ".branch_b")),
                () -> rows(spark.read().option("branch", "b").option("tag", "g").table("t")),
                () -> rows(spark.read()
                        .option("branch", "b")
                        .option("versionAsOf", "g")
                        .table("t")),
                () -> rows(spark.read()
                        .option("branch", "main")
                        .option("snapshot-id", 4)
                        .table("t")),
                () -> rows(spark.read()
                        .option("versionAsOf", 1)
                        .option("snapshot-id", 4)
                        .table("t")),
                () -> rows("SELECT * FROM " + name() + ".branch_b VERSION AS OF 'g'"),
                () -> sql("SELECT 5, now()").write().option("branch", "main").insertInto(name() + ".branch_b"))) {
            assertRefused(read, "VARVE_CONFLICTING_OPTIONS", "Give");
        }
    }

    @Test
    void aDeleteThroughAViewTakesOnlyTheViewsRows() {
        createTable(false);
        insert("t", 3);
        sql("CREATE TEMP VIEW later AS SELECT * FROM t WHERE ts >= '2026-03-02'");

        sql("DELETE FROM later WHERE id < 3");
        assertThat(ids("t")).containsExactly("1", "3");
        sql("DELETE FROM later");
        assertThat(ids("t")).containsExactly("1");
    }

    @Test
    void saveAsTableTakesPropertiesAsOptionsAndLaterWritesMayOnlyRepeatThem() {
        Function<String, DataFrameWriter<Row>> sortedBy =
                order -> sql("SELECT 1 AS id, 2 AS n").write().format("varve").option("sort-order", order);

        sortedBy.apply("id").saveAsTable("t");
        sortedBy.apply("id").mode("append").saveAsTable("t");
        assertThat(about("SELECT sort_order[0] FROM t.fragments")).containsExactly("id", "id");
        assertRefused(
                () -> sortedBy.apply("n").mode("append").saveAsTable("t"), "VARVE_DEFINITION_MISMATCH", "sort-order");
        sortedBy.apply("n").mode("overwrite").saveAsTable("t");
        assertThat(about("SELECT sort_order[0] FROM t.fragments")).containsExactly("n");
    }

    @Test
    void aStreamGivesItsPropertiesToTheTableThatSparkCreatedForIt() throws Exception {
        sql("CREATE TABLE source AS SELECT 1 AS id");

        spark.readStream()
                .table("source")
                .writeStream()
                .format("varve")
                .option("sort-order", "id")
                .option("checkpointLocation", folder("checkpoint").toString())
                .trigger(Trigger.AvailableNow())
                .toTable(name())
                .awaitTermination();

        assertThat(about("SELECT sort_order[0] FROM t.fragments")).containsExactly("id");
    }

    @Test
    void aCatalogNameGivenAsAPathMakesNoFolderOfThatName() throws IOException {
        createTable(false);
        DataFrameWriter<Row> append =
                sql("SELECT 3 AS id, now() AS ts").write().format("varve").mode("append");

        append.save(name());
        append.save(namespace + ".t.branch_b");
        append.save(name() + "2");

        assertThat(Path.of(name())).doesNotExist();
        assertThat(List.of(ids("t"), ids(name() + ".branch_b"), ids("t2")))
                .containsExactly(List.of("1", "2", "3"), List.of("1", "2", "3"), List.of("3"));
        assertRefused(() -> append.save("spark_catalog.default.t"), "VARVE_NOT_A_TABLE", "./");

        // A table that already lies at the relative path stays the one that is meant.
        try {
            append.save("./" + name());
            append.save(name());
            assertThat(spark.read().format("varve").load(name()).count()).isEqualTo(2);
            assertThat(ids("t")).hasSize(3);
        } finally {
            FileUtils.deleteDirectory(new File(name()));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void underWriteAuditPublishNothingReachesMain(boolean extension) {
        createTable(extension);
        sql("ALTER TABLE t SET TBLPROPERTIES ('write.wap.enabled' = 'true')");
        spark.table("t").createOrReplaceTempView("earlier");
        sql("SET spark.wap.branch = b");

        insert("t", 3);
        insert("earlier", 4);
        sql("SELECT 5 AS id, now() AS ts")
                .write()
                .format("varve")
                .mode("append")
                .save(folder("t").toString());
        run("UPDATE t SET id = 6 WHERE id = 2", "DELETE FROM t WHERE ts < '2026-03-02'");
        assertThat(ids("t")).containsExactly("3", "4", "5", "6");
        assertRefused(
                () -> sql("CREATE OR REPLACE TABLE t AS SELECT 1 AS id"),
                "VARVE_UNSUPPORTED_STATEMENT",
                "spark.wap.branch");
        assertRefused(
                () -> call("add_files('t', '" + folder("none") + "')"),
                "VARVE_UNSUPPORTED_STATEMENT",
                "spark.wap.branch");
        sql("SET spark.wap.branch = absent");
        assertRefused(() -> insert("t", 7), "VARVE_NO_SUCH_REF", "absent");
        run("RESET spark.wap.branch", "SET spark.wap.id = 17");
        assertRefused(() -> insert("t", 7), "VARVE_UNSUPPORTED_OPTION", "spark.wap.id");

        assertThat(ids("t")).containsExactly("1", "2");
    }

    @Test
    void aBranchOrASystemTableCannotBeDroppedOrAlteredAsATable() {
        createTable(true);

        assertRefused(() -> sql("DROP TABLE " + name() + ".branch_b"), "VARVE_UNSUPPORTED_STATEMENT", "delete_branch");
        assertRefused(() -> sql("DROP TABLE IF EXISTS " + name() + ".files"), "VARVE_UNSUPPORTED_STATEMENT", name());
        assertRefused(
                () -> sql("ALTER TABLE " + name() + ".branch_b ADD COLUMN n INT"),
                "VARVE_UNSUPPORTED_STATEMENT",
                name());
        sql("DROP TABLE IF EXISTS " + name() + ".branch_absent");

        assertThat(version()).isEqualTo(2);
    }

    @Test
    void whatAStatementCannotHonourIsRefusedBeforeAnythingChanges() {
        createTable(true);
        String fresh = folder("fresh").toString();
        Dataset<Row> row = sql("SELECT 3 AS id, TIMESTAMP '2026-03-01 00:00:00' AS ts");

        assertRefused(
                () -> sql("CREATE TABLE fresh (id INT) OPTIONS ('branch' = 'b')"),
                "VARVE_UNSUPPORTED_OPTION",
                "'branch'");
        assertRefused(
                () -> row.write()
                        .format("varve")
                        .mode("append")
                        .option("replaceWhere", "id = 3")
                        .save(fresh),
                "VARVE_CONFLICTING_OPTIONS",
                "replaceWhere");
        assertRefused(
                () -> row.write()
                        .format("varve")
                        .mode("overwrite")
                        .option("replaceWhere", "id = 3")
                        .option("branch", "b")
                        .save(fresh),
                "VARVE_CONFLICTING_OPTIONS",
                "branch");
        assertRefused(
                () -> row.writeTo("t")
                        .option("partitionOverwriteMode", "dynamic")
                        .overwrite(functions.expr("id > 0")),
                "VARVE_CONFLICTING_OPTIONS",
                "partitionOverwriteMode");
        assertRefused(
                () -> row.writeTo("t")
                        .option("partitionOverwriteMode", "static")
                        .overwritePartitions(),
                "VARVE_CONFLICTING_OPTIONS",
                "partitionOverwriteMode");
        assertRefused(
                () -> row.write()
                        .option("txnAppId", "varve.imports")
                        .option("txnVersion", 1)
                        .insertInto("t"),
                "VARVE_INVALID_VALUE",
                "txnAppId");
        assertRefused(
                () -> rows(spark.read()
                        .schema("id STRING")
                        .format("varve")
                        .load(folder("t").toString())),
                "VARVE_SCHEMA_MISMATCH",
                "id STRING");
        assertRefused(
                () -> sql("ALTER TABLE t REPLACE COLUMNS (a INT, b INT)"),
                "VARVE_UNSUPPORTED_STATEMENT",
                "REPLACE COLUMNS");

        assertThat(folder("fresh")).doesNotExist();
        assertThat(version()).isEqualTo(2);
    }
}
