package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddFilesTest extends ImportTest {
    private static final String EVENTS = "SELECT id, timestamp_seconds(id * 3600) AS ts FROM range(%d, %d, 1, 1)";

    @Test
    void hiveFoldersGiveTheirColumnsAndThePartitioning() {
        save(
                "SELECT * FROM VALUES (1, DATE'2026-03-01', 'a/b %+:c', 7), (2, DATE'2026-03-02', NULL, 8) AS v(id, day, site, n)",
                "day", "site", "n");

        Row result =
                call("add_files('t', '" + source + "', true)").collectAsList().get(0);

        assertThat(result.<String>getAs("warning"))
                .contains("2 of the source's files", "must not be changed", "copy => true");
        assertThat(spark.table("t").schema().catalogString())
                .isEqualTo(spark.read().parquet(source.toString()).schema().catalogString());
        assertThat(about("SELECT partition FROM t.fragments"))
                .containsExactly("day=2026-03-01/site=a/b %+:c/n=7", "day=2026-03-02/site=NULL/n=8");
        run("ALTER TABLE t ALTER COLUMN n TYPE BIGINT", "UPDATE t SET n = 9 WHERE site IS NULL");
        assertThat(rows("SELECT * FROM t")).containsExactly("1,2026-03-01,a/b %+:c,7", "2,2026-03-02,null,9");
    }

    @Test
    void onePartitionsFolderStillGivesItsValue() {
        save("SELECT id, id % 2 AS p FROM range(0, 4, 1, 1)", "p");
        sql("CREATE TABLE t (ID BIGINT, p STRING, extra INT)");

        assertThat(addFiles(source.resolve("p=1"))).isEqualTo("1,0,0,2");
        assertThat(addFiles()).isEqualTo("1,0,1,2");

        assertThat(rows("SELECT * FROM t WHERE p = '1' OR id = 0")).containsExactly("0,0,null", "1,1,null", "3,1,null");
    }

    @Test
    void onlyAnOrderThatHoldsIsCertifiedAndAFileOfSeveralPartitionsIsCopied() {
        save(EVENTS.formatted(0, 10));
        save("SELECT id, timestamp_seconds((57 - id) * 3600) AS ts FROM range(24, 34, 1, 1)");
        save(EVENTS.formatted(70, 75));

        assertThat(addFiles("create => true", "partitioning => 'days(ts)'")).isEqualTo("2,1,0,25");

        assertThat(about("SELECT partition, rows, size(sort_order) FROM t.fragments"))
                .containsExactly(
                        "ts_day=1970-01-01,10,1",
                        "ts_day=1970-01-02,10,0",
                        "ts_day=1970-01-03,2,1",
                        "ts_day=1970-01-04,3,1");
        assertThat(inOrder(sql("SELECT string(ts) FROM t ORDER BY ts")))
                .hasSize(25)
                .isSorted();
    }

    @Test
    void aBucketIsProvedFromTheValues() {
        sql("CREATE TABLE t (id BIGINT) PARTITIONED BY (bucket(4, id))");
        save("SELECT id FROM range(0, 40, 1, 1) WHERE lake.bucket(4, id) = 2");
        save("SELECT id FROM range(40, 80, 1, 1)");

        assertThat(addFiles()).startsWith("1,1,0,");

        assertThat(about("SELECT partition FROM t.files WHERE imported")).containsExactly("id_bucket=2");
    }

    @Test
    void noFileIsAddedTwiceWhateverBecameOfItsRows() throws IOException {
        save(EVENTS.formatted(0, 3));
        addFiles("create => true");
        Path link = Files.createSymbolicLink(source.resolve(".link"), source);

        assertThat(addFiles(link, "force => true")).isEqualTo("0,0,1,0");
        assertThat(version()).isZero();

        sql("DELETE FROM t");
        save(EVENTS.formatted(3, 5));
        assertThat(addFiles("copy => true")).isEqualTo("0,1,1,2");
        assertThat(addFiles()).isEqualTo("0,0,2,0");

        call("rollback_to_snapshot('t', 1)");
        assertThat(addFiles()).isEqualTo("1,0,1,2");
        assertThat(addFiles("force => true")).isEqualTo("1,0,1,3");
        assertThat(rows("SELECT id FROM t")).containsExactly("0", "1", "2", "3", "4");

        sql("CREATE OR REPLACE TABLE t (id BIGINT, ts TIMESTAMP)");
        assertThat(addFiles()).isEqualTo("2,0,0,5");
    }

    @Test
    void maintenanceKeepsTheRowsTheSourceAndTheRecordOfTheImport() {
        save(EVENTS.formatted(0, 3));
        save(EVENTS.formatted(3, 6));
        addFiles("create => true", "event_time_column => 'ts'");
        run("UPDATE t SET id = -1 WHERE id = 4", "DELETE FROM t WHERE id = 1");
        List<Path> imported = files("imported");

        call("verify('t')");
        call("rewrite_data_files('t')");
        call("expire_snapshots(table => 't', older_than => TIMESTAMP'2200-01-01', retain_last => 1)");

        assertThat(files("imported")).isEmpty();
        assertThat(imported).hasSize(2).allMatch(Files::exists);
        assertThat(addFiles()).isEqualTo("0,0,2,0");
        assertThat(rows("SELECT id FROM t")).containsExactly("-1", "0", "2", "3", "5");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void ofTwoImportsAtOnceOnlyOneAddsAFile(boolean creating) throws IOException {
        if (!creating) {
            sql("CREATE TABLE t (id BIGINT, ts TIMESTAMP)");
        }
        save(EVENTS.formatted(0, 3));
        AtomicBoolean first = new AtomicBoolean(true);

        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("create") && path.contains("/metadata/") && first.getAndSet(false)) {
                        CompletableFuture.runAsync(() -> {
                                    SparkSession.setActiveSession(spark);
                                    addFiles("create => true");
                                })
                                .join();
                    }
                },
                () -> assertThat(addFiles("create => true", "copy => true")).isEqualTo("0,0,1,0"));

        assertThat(rows("SELECT id FROM t")).containsExactly("0", "1", "2");
        assertThat(folder("t").resolve("data")).isEmptyDirectory();
    }

    @Test
    void aCopyNeedsNoWarningAndOutlivesItsSource() throws IOException {
        save("SELECT id, array(named_struct('a', id)) AS nested, id % 2 AS p FROM range(0, 4, 1, 1)", "p");
        List<String> expected = json(spark.read().parquet(source.toString()));

        Row result = call("add_files(table => 't', source_path => '" + source + "', create => true, copy => true)")
                .collectAsList()
                .get(0);
        for (String folder : List.of("p=0", "p=1")) {
            Files.move(source.resolve(folder), source.resolve("moved " + folder));
        }

        assertThat(result.mkString(",")).isEqualTo("0,2,0,4,0,null");
        assertThat(json(spark.table("t"))).isEqualTo(expected);
    }

    @Test
    void filesThatAStreamNeverCommittedAreLeftOut() throws Exception {
        run("CREATE TABLE feed AS SELECT id FROM range(0, 3, 1, 1)");
        Path output = source.resolve("out");
        spark.readStream()
                .table("feed")
                .writeStream()
                .format("parquet")
                .option("checkpointLocation", source.resolve("checkpoint").toString())
                .trigger(Trigger.AvailableNow())
                .start(output.toString())
                .awaitTermination();
        SourceParquetFiles.write(
                output.resolve("stray.parquet"),
                "required int64 id;",
                WriterVersion.PARQUET_1_0,
                1,
                (row, i) -> row.append("id", 9L));

        assertThat(addFiles(output, "create => true")).isEqualTo("1,0,0,3");
    }

    @Test
    void rowsThatTheTableCannotHoldAreRefusedAndNothingIsCommitted() {
        save("SELECT * FROM VALUES (1L, 'long', array(1)), (NULL, 'x', array(2)) AS v(id, s, a) DISTRIBUTE BY 1");
        Map.of(
                        "(id INT, s STRING, a ARRAY<INT>)",
                        "`id` is BIGINT there, and INT in the table",
                        "(id BIGINT, s STRING, a ARRAY<STRING>)",
                        "`a`.`element` is INT there",
                        "(id BIGINT, s STRING)",
                        "no column `a`",
                        "(id BIGINT NOT NULL, s STRING, a ARRAY<INT>)",
                        "`id` holds a NULL",
                        "(id BIGINT, s VARCHAR(2), a ARRAY<INT>)",
                        "a text of 4 characters",
                        "(id BIGINT, s STRING, a ARRAY<INT>, more INT NOT NULL)",
                        "no value for `more`")
                .forEach((columns, cause) -> {
                    sql("CREATE OR REPLACE TABLE t " + columns);
                    long before = version();
                    assertRefused(this::addFiles, "VARVE_IMPORT_MISMATCH", ".parquet", cause);
                    assertThat(version()).isEqualTo(before);
                });

        sql(
                "CREATE OR REPLACE TABLE t (id BIGINT, s STRING, a ARRAY<INT>) PARTITIONED BY (s) TBLPROPERTIES ('partition-values.s' = 'x')");
        assertRefused(this::addFiles, "VARVE_UNDECLARED_PARTITION_VALUE", "s = long");
        assertRefused(() -> addFiles("sort_order => 'id'"), "VARVE_DEFINITION_MISMATCH", "the table exists");
    }

    @Test
    void aSourceThatIsNotPlainParquetIsRefused() throws IOException {
        assertRefused(
                () -> addFiles(source.resolve("absent"), "create => true"), "VARVE_NO_SUCH_SOURCE", "does not exist");
        assertRefused(() -> addFiles("create => true"), "VARVE_NO_SUCH_SOURCE", "no data file");
        save("SELECT 1 AS id, 2 AS p", "p");
        assertRefused(this::addFiles, "VARVE_NOT_A_TABLE", "create => true");

        Path notes = Files.writeString(source.resolve("notes.txt"), "These are no rows.");
        assertRefused(() -> addFiles("create => true"), "VARVE_UNREADABLE_SOURCE", "notes.txt", "not a Parquet file");
        Files.delete(notes);
        SourceParquetFiles.write(
                source.resolve("interval.parquet"),
                "optional fixed_len_byte_array(12) span (INTERVAL);",
                WriterVersion.PARQUET_1_0,
                1,
                (row, i) -> {});
        assertRefused(() -> addFiles("create => true"), "VARVE_UNREADABLE_SOURCE", "interval.parquet", "INTERVAL");

        Files.createDirectory(source.resolve("_delta_log"));
        assertRefused(
                () -> addFiles(source.resolve("p=2"), "create => true"),
                "VARVE_SOURCE_IS_A_TABLE",
                "CREATE TABLE lake." + namespace + ".t USING varve AS SELECT * FROM delta.`file:");
        assertThat(folder("t")).doesNotExist();

        sql("CREATE TABLE t AS SELECT 1 AS id");
        assertRefused(() -> addFiles(folder("t").resolve("data")), "VARVE_LOCATION_IN_USE", "lies in the folder");
        assertRefused(() -> addFiles(folder("t").getParent()), "VARVE_SOURCE_IS_A_TABLE", "a Varve table");
    }
}
