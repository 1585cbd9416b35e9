package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadingTest extends LakeTest {
    @Test
    void inputFileNameIsTheDataFileOfEachRowsFragment() {
        run(
                "CREATE TABLE t (id BIGINT, n INT) TBLPROPERTIES ('sort-order' = 'id')",
                "INSERT INTO t SELECT id, 0 FROM range(0, 20, 2, 1)",
                "INSERT INTO t SELECT id, 0 FROM range(1, 20, 2, 1)",
                "UPDATE t SET n = 1 WHERE id < 5");

        List<String> expected = about("SELECT fragment, path FROM t.files WHERE kind = 'data'");

        for (String rest : List.of("", "ORDER BY id", "SORT BY id", "ORDER BY id LIMIT 3", "WHERE n = 1")) {
            assertThat(rows("SELECT _fragment, input_file_name() FROM t " + rest))
                    .as(rest)
                    .hasSameElementsAs(expected);
        }
    }

    @Test
    void positionsCountFromTheStartOfASplitFragment() {
        useTinySplits();
        run(
                "CREATE TABLE t TBLPROPERTIES (" + TINY
                        + ") AS SELECT id, id AS x, md5(string(id)) AS s FROM range(0, 1000, 1, 1)",
                "DELETE FROM t WHERE id % 10 = 3",
                "UPDATE t SET x = -id WHERE id % 4 = 0");

        Dataset<Row> read = sql("SELECT id, _position, x FROM t WHERE id BETWEEN 300 AND 420 OR id > 950");

        assertThat(rows(read))
                .isEqualTo(
                        rows(
                                "SELECT id, id, IF(id % 4 = 0, -id, id) FROM range(1000) WHERE id % 10 <> 3 AND (id BETWEEN 300 AND 420 OR id > 950)"));
        assertThat(read.rdd().getNumPartitions()).isGreaterThan(3);
    }

    @Test
    void oneQueryReadsTwoVersionsAndTwoFilters() {
        run("CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id % 2 AS p, 1 AS v FROM range(10)", "UPDATE t SET v = 2");
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");

        assertThat(rows("SELECT DISTINCT a.v, b.v FROM t VERSION AS OF 0 a JOIN t b USING (id)"))
                .containsExactly("1,2");
        assertThat(
                        rows(
                                "SELECT sum(id) FROM t WHERE p = 0 GROUP BY v UNION ALL SELECT sum(id) FROM t WHERE p = 1 GROUP BY v"))
                .containsExactly("20", "25");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void twoBranchesEachApplyTheirOwnRuntimeFilter(boolean adaptive) {
        spark.conf().set("spark.sql.adaptive.enabled", adaptive);
        run(
                "CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id % 5 AS p FROM range(5000)",
                "CREATE TABLE d AS SELECT id AS p, string(id) AS name FROM range(0, 5, 1, 1)");

        Executed union = Executed.of(sql(
                "WITH f AS (SELECT * FROM t) SELECT f.p, count(id) FROM (SELECT f.* FROM f JOIN d ON f.p = d.p AND d.name = '1'"
                        + " UNION ALL SELECT f.* FROM f JOIN d ON f.p = d.p AND d.name = '3') f GROUP BY 1"));

        assertThat(union.rows()).containsExactlyInAnyOrder("1,1000", "3,1000");
        assertThat(union.metric("fragmentsSkipped")).isEqualTo(8);
    }

    @Test
    void theNextQuerySeesAnotherSessionsCommitAndARunningOneDoesNot() {
        sql("CREATE TABLE t AS SELECT id FROM range(0, 4, 1, 4)");
        Dataset<Row> defined = spark.table("t");
        Iterator<Row> running = spark.table("t").toLocalIterator();
        running.next();

        Sparks.PLAIN.newSession().sql("DELETE FROM lake." + namespace + ".t WHERE id > 0");

        assertThat(running).toIterable().hasSize(3);
        assertThat(rows("SELECT * FROM t")).containsExactly("0");
        assertThat(defined.count()).isEqualTo(1);
    }

    @Test
    void anOverlayOfAnUnreadColumnIsNotOpened() {
        run("CREATE TABLE t AS SELECT id, id AS a, id AS b FROM range(0, 10, 1, 1)", "UPDATE t SET a = 0 WHERE id = 5");

        assertThat(WatchedFiles.calls(() -> rows("SELECT b FROM t")).stream()
                        .filter(call -> call.matches("open .*/data/.*")))
                .hasSize(1);
        assertThat(Executed.of(sql("SELECT a FROM t")).metric("overlaysMerged")).isEqualTo(1);
    }

    @Test
    void aHundredOverlaysAreReadOneAtATime() {
        spark.conf().set("spark.sql.codegen.wholeStage", "false");
        sql("CREATE TABLE t AS SELECT id, 'old' AS s FROM range(0, 3000, 1, 1)");
        for (int i = 0; i < 100; i++) {
            sql("UPDATE t SET s = 'v" + i + "' WHERE id % 101 IN (" + i + ", " + (i + 1) + ")");
        }
        assertThat(files("kind = 'overlay'")).hasSize(100);
        spark.conf().set("spark.sql.files.openCostInBytes", "1g");
        WatchedFiles.MOST_OPEN.set(WatchedFiles.OPEN.get());

        assertSame("SELECT * FROM t", "SELECT id, 'v' || least(id % 101, 99) FROM range(3000)");
        assertThat(WatchedFiles.MOST_OPEN.get() - WatchedFiles.OPEN.get()).isLessThanOrEqualTo(2);
    }

    @Test
    void countsAndBoundsNeedNeitherDataFilesNorAnAggregation() {
        sql("CREATE TABLE t PARTITIONED BY (p) AS SELECT id, nullif(id % 3, 2) AS p, decimal(id) AS d FROM range(9)");
        sql("INSERT INTO t VALUES (9, 0, NULL)");
        files("true").forEach(file -> assertThat(file.toFile().delete()).isTrue());

        Executed grouped =
                Executed.of(sql("SELECT p, count(*), count(d), min(id), max(d) FROM t GROUP BY p HAVING min(id) <> 1"));
        assertThat(grouped.rows()).containsExactlyInAnyOrder("0,4,3,0,6", "null,3,3,2,8");
        assertThat(grouped.shuffles()).isZero();
        assertThat(rows("SELECT count(*), max(id) FROM t WHERE p = 1")).containsExactly("3,7");
        assertThat(rows("SELECT count(*), max(id) FROM t WHERE p = 5")).containsExactly("0,null");
    }
}
