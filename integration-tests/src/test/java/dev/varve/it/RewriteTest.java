package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.types.Value;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RewriteTest extends MaintenanceTestBase {
    private static final String DAY = "ts < timestamp'1970-01-02'";

    /** Two days of 40 rows, each in two fragments that interleave. */
    private void interleaved(String properties) {
        sql(
                "CREATE TABLE t (id BIGINT, ts TIMESTAMP, n INT, s STRUCT<a: STRING, b: ARRAY<INT>>) PARTITIONED BY (days(ts)) TBLPROPERTIES ("
                        + TINY + properties + ")");
        for (int half = 0; half < 2; half++) {
            sql(
                    "INSERT INTO t SELECT id, timestamp_seconds(id * 2160), 0, struct('a' || id, array(1, NULL)) FROM range("
                            + half + ", 80, 2, 1)");
        }
    }

    private void single() {
        sql("CREATE TABLE t TBLPROPERTIES (" + TINY + ") AS SELECT id, 0 AS n, 'm' AS m FROM range(0, 100, 1, 1)");
    }

    @Test
    void mergesOverlappingFragmentsAndKeepsEveryCellAndItsLineage() {
        useTinySplits();
        interleaved("");
        run(
                "UPDATE t SET n = 1 WHERE id % 7 = 0",
                "DELETE FROM t WHERE id % 9 = 0", "UPDATE t SET ts = ts + INTERVAL 1 SECOND WHERE id = 5");
        List<String> before = everything();
        assertSound();

        assertThat(rewrite("")).isEqualTo("5,2,0,0");

        assertThat(everything()).isEqualTo(before);
        assertThat(about("SELECT sort_order[0], overlays, deleted_rows FROM t.fragments"))
                .containsExactly("ts,0,0", "ts,0,0");
        long version = version();
        assertThat(rewrite("")).isEqualTo("0,0,0,0");
        assertThat(version()).isEqualTo(version);
        assertThat(rows("SELECT * FROM " + namespace + ".t.changes WHERE _commit_version = " + version))
                .isEmpty();
        assertThat(rows(call("verify('t', all_snapshots => true)"))).isEmpty();
    }

    @Test
    void cutsALargePartitionIntoDisjointFragmentsUnderTheCurrentSpecAndOrder() {
        sql("CREATE TABLE t AS SELECT id, id % 2 AS side, sha2(string(id), 256) AS key FROM range(0, 2000, 1, 3)");
        call("set_partitioning('t', 'side')");
        run(
                "ALTER TABLE t SET TBLPROPERTIES ('sort-order' = 'key', 'target-fragment-size' = '12kb')",
                "INSERT INTO t VALUES (-1, 0, NULL), (-2, 0, '8')");
        List<String> before = everything();

        rewrite("");

        assertThat(everything()).isEqualTo(before);
        for (int side = 0; side < 2; side++) {
            List<Value> partition = List.of(Value.of(side));
            List<Value> keys = fragments().stream()
                    .filter(live -> live.placement().partition().equals(partition))
                    .map(live -> live.certificate().orElseThrow())
                    .sorted(Comparator.comparing(SortCertificate::first, Value::compareKeys))
                    .flatMap(certificate -> Stream.of(
                            certificate.first().get(0), certificate.last().get(0)))
                    .toList();
            assertThat(keys).isSorted().hasSizeBetween(6, 12);
        }
        assertThat(fragments()).allMatch(live -> live.placement().specId() == 1);
        assertThat(rewrite("")).isEqualTo("0,0,0,0");
        assertSound();
    }

    @Test
    void whereForceAndBranchChooseTheFragments() {
        interleaved(", 'insert-time-column' = 'ts'");
        call("create_branch('t', 'audit')");

        assertThat(rewrite(", `where` => \"" + DAY + "\"")).isEqualTo("2,1,0,0");
        assertThat(rewrite(", `where` => 'id % 50 = 35', force => true")).isEqualTo("1,1,0,0");
        assertThat(rewrite(", branch => 'audit'")).isEqualTo("4,2,0,0");

        assertThat(fragments()).hasSize(3);
        call("create_tag('t', 'kept')");
        assertRefused(
                () -> rewrite(", branch => 'kept'"),
                "VARVE_READ_ONLY",
                "Cannot write to a past version or a tag of lake." + namespace + ".t");
        assertRefused(() -> rewrite(", `where` => 'rand() < 1'"), "VARVE_INVALID_CONDITION", "deterministic");
        assertSound();
    }

    @Test
    void foldsOnlyTheOverlaidColumnsAndRowsKeepTheirPositions() {
        useTinySplits();
        single();
        rewrite(", force => true");
        Path base = files("true").get(0);
        for (String column : List.of("n = id", "m = NULL")) {
            run(
                    "UPDATE t SET " + column + " WHERE id % 10 = 1",
                    "UPDATE t SET n = n WHERE id % 10 = 2",
                    "DELETE FROM t WHERE id = " + 11 * version(),
                    "DELETE FROM t WHERE id = " + (99 - version()));
            List<String> before = everything();
            List<String> places = rows("SELECT id, _fragment, _position FROM t");

            assertThat(rewrite("")).isEqualTo("0,0,1,0");

            assertThat(everything()).isEqualTo(before);
            assertThat(rows("SELECT id, _fragment, _position FROM t")).isEqualTo(places);
        }

        assertThat(about("SELECT kind, concat_ws(' ', columns) FROM t.files"))
                .containsExactly(
                        "data,id n m _row_id _created_at_version _insert_time",
                        "data,m _updated_at_version",
                        "data,n",
                        "deletion,");
        assertThat(files("true")).contains(base);
        assertThat(rewrite("")).isEqualTo("0,0,0,0");
        assertSound();
    }

    @Test
    void aFoldDropsColumnFilesThatAreSupersededAndRemembersWhenTheyWereWritten() {
        single();
        run(
                "UPDATE t SET n = 1",
                "UPDATE t SET n = 2",
                "ALTER TABLE t ADD COLUMN x INT",
                "UPDATE t SET x = 1",
                "ALTER TABLE t DROP COLUMN x");
        List<String> before = everything();

        assertThat(rewrite("")).isEqualTo("0,0,1,0");

        assertThat(everything()).isEqualTo(before);
        assertThat(about("SELECT concat_ws(' ', columns) FROM t.files"))
                .containsExactly("_updated_at_version", "id n m", "n");
        assertThat(rewrite("")).isEqualTo("0,0,0,0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"data", "metadata"})
    void statementsThatCommitDuringAFoldStayOnTop(String moment) {
        single();
        sql("UPDATE t SET n = 1 WHERE id < 10");

        race(
                () -> assertThat(rewrite("")).isEqualTo("0,0,1,0"),
                moment,
                () -> run("UPDATE t SET n = 100 WHERE id = 1", "DELETE FROM t WHERE id = 2"));

        assertThat(rows("SELECT id, n, _updated_at_version FROM t WHERE id < 4"))
                .containsExactly("0,1,1", "1,100,2", "3,1,1");
        assertThat(rows("SELECT id FROM t WHERE n = 100")).containsExactly("1");
        assertSound();
    }

    @Test
    void anUpdateThatReadBeforeAFoldCommitsAfterIt() {
        single();
        sql("UPDATE t SET n = 1 WHERE id < 10");

        race(
                () -> sql("UPDATE t SET n = n + 1 WHERE id = 1"),
                "metadata",
                () -> assertThat(rewrite("")).isEqualTo("0,0,1,0"));

        assertThat(rows("SELECT n, _updated_at_version FROM t WHERE id < 2")).containsExactly("1,1", "2,3");
    }

    @Test
    void ofTwoFoldsOfOneFragmentOnlyTheFirstCommits() {
        single();
        sql("UPDATE t SET n = 1 WHERE id < 10");

        race(() -> assertThat(rewrite("")).isEqualTo("0,0,0,0"), "metadata", () -> rewrite(""));

        assertThat(number("SELECT sum(n) FROM t")).isEqualTo(10);
        assertNoOrphans();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            data     | UPDATE t SET n = 7 WHERE id = 1                                   | sum(n)   | 7
            metadata | DELETE FROM t WHERE id = 1                                        | count(*) | 79
            metadata | ALTER TABLE t ADD COLUMN x INT; UPDATE t SET x = 1 WHERE id < 40  | sum(x)   | 40
            """)
    void aStatementThatCommitsDuringACompactionIsCarriedOver(
            String moment, String rivals, String measure, long expected) {
        interleaved("");

        race(() -> assertThat(rewrite("")).isEqualTo("4,2,0,0"), moment, () -> run(rivals.split(";")));

        assertThat(number("SELECT " + measure + " FROM t")).isEqualTo(expected);
        assertNoOrphans();
    }

    @Test
    void aCompactionOutlivesAnAppendAndTheExpiryOfTheVersionThatItRead() {
        interleaved("");

        race(() -> assertThat(rewrite("")).isEqualTo("4,2,0,0"), "data", () -> {
            run(
                    "INSERT INTO t VALUES (-1, timestamp_seconds(1), NULL, NULL)",
                    "INSERT INTO t VALUES (-2, NULL, NULL, NULL)");
            call("expire_snapshots('t', current_timestamp())");
        });

        assertThat(rows("SELECT count(*), count(DISTINCT id) FROM t")).containsExactly("82,82");
        assertSound();
    }

    @Test
    void jobsAreDescribedAndOneThatFailsLeavesNothing() {
        single();
        Set<String> descriptions = ConcurrentHashMap.newKeySet();

        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("close") && path.endsWith(".parquet")) {
                        descriptions.add(TaskContext.get().getLocalProperty("spark.job.description"));
                        throw new IOException("disk full");
                    }
                },
                () -> assertThatThrownBy(() -> rewrite(", force => true")).hasStackTraceContaining("disk full"));

        assertThat(descriptions)
                .containsExactly("Varve rewrite_data_files of lake." + namespace + ".t: groups 1 to 1 of 1");
        assertThat(spark.sparkContext().getLocalProperty("spark.job.description"))
                .isNull();
        assertThat(version()).isZero();
        assertNoOrphans();
    }

    @Test
    void rewriteManifestsFoldsChangesAndThenHasNothingToDo() {
        interleaved("");
        sql("UPDATE t SET n = 1 WHERE id = 1");
        List<String> before = everything();

        assertThat(rows(call("rewrite_manifests('t')"))).containsExactly("3,1");
        assertThat(rows(call("rewrite_manifests('t')"))).containsExactly("0,0");

        assertThat(version()).isEqualTo(4);
        assertThat(everything()).isEqualTo(before);
    }
}
