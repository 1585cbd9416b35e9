package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrderTest extends LakeTest {
    /** Six days in three appends, the last of late rows from all of them, with overlays and deletions. */
    private void events(String table, String structure) {
        sql("CREATE TABLE " + table + " (id BIGINT, ts TIMESTAMP, device BIGINT, v BIGINT) " + structure);
        for (String part : List.of("id < 1500 AND id % 50 > 0", "id >= 1500 AND id % 50 > 0", "id % 50 = 0")) {
            sql("INSERT INTO " + table + " SELECT id, timestamp_seconds(id * 170), id % 37, id FROM range(3000) WHERE "
                    + part);
        }
        run(
                "UPDATE " + table + " SET v = -v WHERE id % 7 = 0",
                "DELETE FROM " + table + " WHERE id % 11 = 0 OR id > 2990");
        spark.conf().set("spark.sql.files.maxPartitionBytes", "4000");
        spark.conf().set("spark.sql.files.openCostInBytes", "100");
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");
    }

    /** Runs the query with adaptive execution on and off, and compares it with the same query unoptimised. */
    private Executed check(String query, long sorts, long shuffles) {
        spark.conf().set("spark.varve.order.enabled", false);
        Executed plain = Executed.of(sql(query));
        spark.conf().set("spark.varve.order.enabled", true);
        Executed last = plain;
        for (boolean adaptive : List.of(true, false)) {
            spark.conf().set("spark.sql.adaptive.enabled", adaptive);
            last = Executed.of(sql(query));
            assertThat(List.of(last.sorts(), last.shuffles()))
                    .as("sorts and shuffles in %s", last.nodes().get(0))
                    .containsExactly(sorts, shuffles);
            if (query.matches("(?s).*ORDER BY [^)]*")) {
                assertThat(last.rows()).isEqualTo(plain.rows());
            } else {
                assertThat(last.rows().stream().sorted().toList())
                        .isEqualTo(plain.rows().stream().sorted().toList());
            }
        }
        assertThat(last.rows()).isNotEmpty();
        return last;
    }

    private String explain(String query) {
        return rows("EXPLAIN " + query).get(0);
    }

    @Test
    void orderByNeedsNoSortAndNoShuffle() {
        events("t", "PARTITIONED BY (days(ts))");

        assertThat(check("SELECT * FROM t ORDER BY ts", 0, 0)
                        .scans()
                        .get(0)
                        .inputPartitions()
                        .size())
                .isGreaterThan(3);
        check("SELECT id, ts AS at FROM t WHERE v > 0 AND ts > '1970-01-02 12:00' ORDER BY at", 0, 0);
        check("SELECT id FROM t ORDER BY ts", 0, 0);
        check("SELECT * FROM t SORT BY ts", 0, 0);
        check("SELECT * FROM t ORDER BY ts, v DESC", 1, 0);
        assertThat(explain("SELECT * FROM t ORDER BY ts")).contains("(ts)").containsIgnoringCase("merg");
    }

    @Test
    void aDescendingOrderIsReadBackwards() {
        events("t", "PARTITIONED BY (days(ts))");

        Executed all = check("SELECT * FROM t ORDER BY ts DESC", 0, 0);
        assertThat(all.metric("rowsDecoded")).isEqualTo(all.rows().size());
        assertThat(all.scans().get(0).inputPartitions().size()).isGreaterThan(3);
        check("SELECT id, ts AS at FROM t WHERE v > 0 ORDER BY at DESC NULLS FIRST", 0, 0);
        check("SELECT * FROM t SORT BY ts DESC", 0, 0);
        check("SELECT * FROM t ORDER BY ts DESC, v", 1, 0);
        assertThat(explain("SELECT * FROM t ORDER BY ts DESC"))
                .contains("read backwards, disjoint key ranges, ordered by (ts)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"days(ts)", "bucket(4, device)"})
    void anEqualityOnTheLeadingSortColumnOrdersTheRest(String partitioning) {
        events("t", "PARTITIONED BY (" + partitioning + ") TBLPROPERTIES ('sort-order' = 'device, ts')");

        for (String order : List.of("ts", "ts DESC", "device, ts DESC")) {
            Executed one = check("SELECT * FROM t WHERE device = 7 ORDER BY " + order, 0, 0);
            assertThat(one.metric("rowsDecoded")).isEqualTo(one.rows().size());
        }
        check("SELECT * FROM t WHERE device IN (7, 8) ORDER BY ts", 1, 1);
        assertThat(explain("SELECT * FROM t WHERE device = 7 ORDER BY ts"))
                .contains("ordered by (ts) for one (device)");
    }

    @Test
    void ordersThatTheScanCannotGiveAreLeftToSpark() {
        events("t", "PARTITIONED BY (days(ts))");

        check("SELECT * FROM t ORDER BY v", 1, 1);
        sql("INSERT INTO t VALUES (-1, NULL, 1, 1)");
        check("SELECT * FROM t ORDER BY ts DESC NULLS FIRST", 1, 1);
        check("SELECT * FROM t ORDER BY ts NULLS LAST", 1, 1);
        check("SELECT * FROM t WHERE id IN (SELECT id * 3 FROM range(50000)) ORDER BY ts", 3, 3);
    }

    @Test
    void aFewUncertifiedFragmentsAreSortedByThemselves() {
        events("t", "PARTITIONED BY (days(ts))");
        run(
                "ALTER TABLE t SET TBLPROPERTIES ('sort-order' = 'none')",
                "INSERT INTO t SELECT -id, timestamp_seconds(80000 - id * 170), 1, 1 FROM range(0, 50, 1, 1)",
                "ALTER TABLE t SET TBLPROPERTIES ('sort-order' = 'ts')");

        check("SELECT * FROM t ORDER BY ts", 0, 0);
        check("SELECT * FROM t ORDER BY ts DESC", 0, 0);
        assertThat(explain("SELECT * FROM t"))
                .containsPattern("1 of \\d+ fragments (is|are) not certified for \\(ts\\): run rewrite_data_files");
    }

    @Test
    void withoutTheExtensionTheOrderedOptionMerges() {
        useExtension(false);
        events("t", "PARTITIONED BY (days(ts))");

        assertThat(inOrder(spark.read().option("ordered", true).table("t").select("id")))
                .isEqualTo(inOrder(sql("SELECT id FROM t ORDER BY ts")));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void topNReadsOnlyWhatCanHoldTheAnswer(boolean extension) {
        useExtension(extension);
        events("t", "PARTITIONED BY (days(ts))");

        for (String order : List.of("ts DESC", "ts", "ts DESC NULLS FIRST, id")) {
            Executed top = check("SELECT * FROM t ORDER BY " + order + " LIMIT 5", 0, 0);
            assertThat(top.metric("rowsDecoded")).isLessThanOrEqualTo(10);
            assertThat(top.metric("fragmentsRead")).isLessThanOrEqualTo(2);
        }
        check("SELECT id FROM t WHERE ts < '1970-01-03' ORDER BY ts DESC LIMIT 5 OFFSET 3", 0, 0);
        check("SELECT * FROM t ORDER BY v DESC LIMIT 5", 0, 0);
        Executed filtered = check("SELECT * FROM t WHERE device = 3 ORDER BY ts DESC LIMIT 5", 0, 0);
        assertThat(filtered.metric("rowsDecoded")).isLessThanOrEqualTo(extension ? 15 : 3000);
        check("SELECT * FROM t WHERE device % 5 = 3 ORDER BY ts DESC LIMIT 5", 0, 0);
        assertThat(Executed.of(sql("SELECT * FROM t LIMIT 5")).metric("fragmentsRead"))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"bucket(4, device)", "days(ts), bucket(4, device)"})
    void windowsAggregatesAndJoinsByTheBucketNeedNoShuffle(String partitioning) {
        String structure = "PARTITIONED BY (" + partitioning + ") TBLPROPERTIES ('sort-order' = 'device, ts')";
        events("t", structure);
        events("u", structure);

        check("SELECT id, lag(v) OVER (PARTITION BY device ORDER BY ts) FROM t", 0, 0);
        check("SELECT id, lag(v) OVER (PARTITION BY device ORDER BY ts DESC) FROM t", 0, 0);
        // The devices come in descending order here, which the sort above must not take for an ascending one.
        check("SELECT device, lag(v) OVER (PARTITION BY device ORDER BY ts DESC) FROM t SORT BY device", 1, 0);
        check("SELECT id, lag(v) OVER (PARTITION BY device ORDER BY v) FROM t", 1, 0);
        for (String order : List.of("ts", "ts DESC")) {
            Executed ends = check(
                    "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY device ORDER BY " + order
                            + ") AS n FROM t) WHERE n = 1",
                    0,
                    0);
            assertThat(ends.metric("rowsDecoded")).isBetween(37L, 2 * 37L);
        }
        check(
                "SELECT * FROM (SELECT *, rank() OVER (PARTITION BY device ORDER BY v / 2) AS n FROM t) WHERE n = 1",
                1,
                0);
        check("SELECT device, max_by(v, ts) FROM t GROUP BY device", 0, 0);
        check("SELECT device, sum(v) FROM t GROUP BY device", 0, 0);
        check("SELECT t.id, u.id FROM t JOIN u ON u.device = t.device WHERE u.id < 100", 0, 0);
        check(
                "SELECT t.id, u.id FROM t LEFT JOIN (SELECT * FROM u WHERE device = 3 AND id < 99) u ON t.device = u.device",
                0,
                0);
        check("SELECT * FROM t ORDER BY device, ts", 0, 0);
        check("SELECT * FROM t ORDER BY device DESC, ts DESC", 0, 0);
        check("SELECT * FROM t ORDER BY device, ts DESC", 1, 0);
        assertThat(sql("SELECT sum(v) FROM t")
                        .queryExecution()
                        .sparkPlan()
                        .collectLeaves()
                        .head()
                        .executeColumnar()
                        .getNumPartitions())
                .isGreaterThan(4);
    }

    @Test
    void aPlainPartitionColumnGroupsAndLeadsAnOrder() {
        events("t", "PARTITIONED BY (device) TBLPROPERTIES ('sort-order' = 'ts')");

        check("SELECT id, lag(v) OVER (PARTITION BY device ORDER BY ts) FROM t", 0, 0);
        spark.read().format("varve").load(folder("t").toString()).createOrReplaceTempView("by_path");
        check("SELECT device, sum(v) FROM by_path GROUP BY device", 0, 0);
    }

    @Test
    void tablesBucketedDifferentlyAreShuffled() {
        events("t", "PARTITIONED BY (bucket(4, device))");
        run(
                "CREATE TABLE counts PARTITIONED BY (bucket(2, device)) AS SELECT id AS device FROM range(37)",
                "CREATE TABLE types PARTITIONED BY (bucket(4, device)) AS SELECT CAST(id AS DECIMAL(20)) AS device FROM range(37)");
        spark.conf().set("spark.sql.sources.v2.bucketing.allowCompatibleTransforms.enabled", true);

        check("SELECT id FROM t JOIN counts USING (device)", 2, 2);
        check("SELECT id FROM t JOIN types USING (device)", 2, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"allowJoinKeysSubsetOfPartitionKeys", "partiallyClusteredDistribution", "shuffle"})
    void regroupingBySparkLosesNoRowAndDoublesNoGroup(String setting) {
        useExtension(false);
        sql(
                "CREATE TABLE t PARTITIONED BY (a, b) TBLPROPERTIES ('sort-order' = 'a, k') AS SELECT id % 3 AS a, id % 2 AS b, id % 7 AS k, id FROM range(84)");
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");
        spark.conf().set("spark.sql.requireAllClusterKeysForCoPartition", false);
        spark.conf().set("spark.sql.sources.v2.bucketing." + setting + ".enabled", true);
        expect("SELECT * FROM t");

        for (String query : List.of(
                "SELECT x.id, x.b, y.id, y.b FROM %1$s x JOIN %1$s y ON x.a = y.a AND x.k = y.k",
                "SELECT a, b, count(*) FROM %1$s JOIN %1$s USING (a, b) GROUP BY a, b",
                "SELECT a, max(b), sum(id) FROM %s GROUP BY a")) {
            assertSame(query.formatted("t"), query.formatted("expected"));
        }
    }
}
