package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StreamingTest extends StreamTest {

    @BeforeEach
    void table() {
        run(
                "CREATE TABLE t TBLPROPERTIES ('sort-order' = 'id') AS SELECT id, 0 AS n FROM range(0, 2, 1, 1)",
                "INSERT INTO t VALUES (2, 0)");
    }

    @Test
    void charAndVarcharColumnsStreamByNameByPathAndAsChanges() throws Exception {
        useExtension(false);
        run(
                "CREATE TABLE codes (c CHAR(3), v VARCHAR(3), s STRUCT<list: ARRAY<VARCHAR(2)>>)",
                "INSERT INTO codes VALUES ('a', 'b', struct(array('c'))), ('x', 'y', NULL)");
        List<Dataset<Row>> streams = List.of(
                stream().table("codes"),
                stream().load(folder("codes").toString()),
                stream().table(namespace + ".codes.changes"));
        for (int i = 0; i < streams.size(); i++) {
            assertThat(drain(streams.get(i).where("c = 'a'").selectExpr("c", "v", "s.list[0]"), "a" + i))
                    .containsExactly("a  ,b,c");
        }
        assertThat(rows(sql("DESCRIBE codes").select("data_type")))
                .contains("char(3)", "varchar(3)", "struct<list:array<varchar(2)>>");
    }

    @Test
    void aStreamSelectsMetadataColumnsInAnyOrder() throws Exception {
        Assumptions.assumeTrue(TestLine.SPARK_4, "Spark 3.5 offers a stream no metadata columns");
        assertThat(drain(stream().table("t").select("_insert_time", "id"), "a"))
                .isEqualTo(rows("SELECT _insert_time, id FROM t"));
        assertThat(drain(stream().table(namespace + ".t.changes").select("_position", "_row_id", "id"), "b"))
                .isEqualTo(rows("SELECT _position, _row_id, id FROM t"));
    }

    @Test
    void aStreamGivesTheCurrentRowsThenEachCommitsAndNothingForCompaction() throws Exception {
        sql("UPDATE t SET n = 1 WHERE id = 0");
        assertThat(drain(stream().option("maxFilesPerTrigger", 1).table("t"), "a"))
                .containsExactly("0,1", "1,0", "2,0");
        assertThat(batches).hasSize(2);
        sql("INSERT INTO t VALUES (3, 0)");
        call("rewrite_data_files(table => 't', force => true)");
        run("ALTER TABLE t SET TBLPROPERTIES (owner_team = 'x')", "INSERT INTO t VALUES (4, 0)");
        assertThat(drain(stream().option("maxBytesPerTrigger", "1").table("t"), "a"))
                .containsExactly("3,0", "4,0");
        assertThat(batches).hasSize(2);
    }

    @Test
    void theCheckpointWinsOverStartOptions() throws Exception {
        String path = folder("t").toString();
        assertThat(drain(stream().option("startingVersion", 1).load(path), "a")).containsExactly("2,0");
        assertThat(drain(stream().option("startingVersion", "latest").load(path), "b"))
                .isEmpty();
        sql("INSERT INTO t VALUES (3, 0)");
        assertThat(drain(stream().option("startingVersion", 1).load(path), "a")).containsExactly("3,0");
        assertThat(drain(stream().option("startingVersion", "latest").load(path), "b"))
                .containsExactly("3,0");
    }

    @Test
    void aChangeStopsAStreamUnlessItReadsTheFeedOrOnlyInserts() throws Exception {
        drain(stream().table("t"), "a");
        run(
                "INSERT INTO t VALUES (3, 0)",
                "MERGE INTO t USING (SELECT explode(array(0, 1, 2, 9)) AS id) s ON t.id = s.id WHEN MATCHED AND s.id = 0 THEN UPDATE SET n = 1"
                        + " WHEN MATCHED AND s.id = 1 THEN UPDATE SET id = 7 WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 0)");

        assertRefused(() -> drain(stream().table("t"), "a"), "VARVE_STREAM_SAW_CHANGE", "Version 3", "insertsOnly");
        assertThat(batches).containsExactly(List.of("3,0"));
        assertThat(drain(stream().option("insertsOnly", true).table("t"), "a")).containsExactly("9,0");
        List<String> merge = List.of(
                "0,0,update_preimage,3",
                "0,1,update_postimage,3",
                "1,0,update_preimage,3",
                "2,0,delete,3",
                "7,0,update_postimage,3",
                "9,0,insert,3");
        assertThat(drain(
                        stream()
                                .option("startingVersion", 3)
                                .table(namespace + ".t.changes")
                                .drop("_commit_timestamp"),
                        "b"))
                .isEqualTo(merge);
        assertThat(rows(spark.read()
                        .format("varve")
                        .option("readChangeFeed", true)
                        .option("startingVersion", 3)
                        .load(folder("t").toString())
                        .drop("_commit_timestamp")))
                .isEqualTo(merge);
        assertThat(about("SELECT DISTINCT _commit_timestamp FROM t.changes"))
                .isEqualTo(about("SELECT committed_at FROM t.snapshots"));
        assertRefused(
                () -> rows(spark.read().option("readChangeFeed", true).table("t")),
                "VARVE_UNSUPPORTED_OPTION",
                "t.changes");
    }

    @Test
    void aStreamFailsRatherThanSkipExpiredVersionsOrFollowAnotherTable() throws Exception {
        drain(stream().table("t"), "a");
        run("INSERT INTO t VALUES (3, 0)", "INSERT INTO t VALUES (4, 0)");
        call("expire_snapshots(table => 't', older_than => now(), retain_last => 1)");
        assertRefused(() -> drain(stream().table("t"), "a"), "VARVE_VERSION_EXPIRED", "history-retention");
        run("DROP TABLE t", "CREATE TABLE t AS SELECT 1L AS id, 1 AS n");
        assertRefused(() -> drain(stream().table("t"), "a"), "VARVE_TABLE_REPLACED", "dropped");
    }

    @Test
    void theSinkAppendsAReplayedBatchOnceAndCreatesItsTable() throws Exception {
        Path copy = folder("copy");
        once(stream().table("t"), "a")
                .format("varve")
                .option("sort-order", "id")
                .start(copy.toString())
                .awaitTermination();
        Files.delete(folder("_a").resolve("commits/0"));
        Files.deleteIfExists(folder("_a").resolve("commits/.0.crc"));
        sql("INSERT INTO t VALUES (3, 0)");
        once(stream().table("t"), "a").format("varve").start(copy.toString()).awaitTermination();

        assertThat(rows("SELECT * FROM copy")).containsExactly("0,0", "1,0", "2,0", "3,0");
        assertThat(rows("SELECT DISTINCT sort_order[0] FROM " + namespace + ".copy.fragments"))
                .containsExactly("id");
        assertThat(copy.resolve("data").toFile().list())
                .hasSize((int) number("SELECT count(*) FROM " + namespace + ".copy.files"));
    }

    @Test
    void theSinkReplacesEverythingInCompleteMode() throws Exception {
        sql("CREATE TABLE totals (n INT, count BIGINT) PARTITIONED BY (bucket(2, n))");
        for (int round = 0; round < 2; round++) {
            sql("INSERT INTO t VALUES (5, 1)");
            once(stream().table("t").groupBy("n").count(), "a")
                    .outputMode("complete")
                    .toTable("totals")
                    .awaitTermination();
        }
        assertThat(rows("SELECT * FROM totals")).containsExactly("0,3", "1,2");
    }

    @Test
    void theSinkMatchesColumnsByNameAndRefusesOthers() throws Exception {
        sql("CREATE TABLE other (n BIGINT, id BIGINT, extra STRING)");
        once(stream().table("t").selectExpr(("id AS ID, n" + spelledOut("string(NULL) AS extra")).split(", ")), "a")
                .format("varve")
                .start(folder("other").toString())
                .awaitTermination();
        assertThat(rows("SELECT * FROM other")).containsExactly("0,0,null", "0,1,null", "0,2,null");
        assertRefused(
                () -> once(
                                stream()
                                        .table("t")
                                        .selectExpr(
                                                ("id, n AS m" + spelledOut("n, string(NULL) AS extra")).split(", ")),
                                "b")
                        .toTable("other")
                        .awaitTermination(),
                "VARVE_SCHEMA_MISMATCH",
                "`m`");
        assertRefused(
                () -> once(
                                stream()
                                        .table("t")
                                        .selectExpr(("string(id) AS id" + spelledOut("n, string(NULL) AS extra"))
                                                .split(", ")),
                                "c")
                        .toTable("other")
                        .awaitTermination(),
                "VARVE_SCHEMA_MISMATCH",
                "`id`",
                "Cast");
    }
}
