package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Pins the plans of time-series queries and what they read. The rows are compared with those of the same query in memory. */
class TimeSeriesTest extends MaintenanceTestBase {
    private static final int ROWS_A_DAY = 480;

    /** Six days from 2026-10-29, during which New York's clocks go back. Each day is one fragment. */
    @BeforeEach
    void createSixDays() {
        sql(
                "CREATE TABLE t PARTITIONED BY (days(ts)) TBLPROPERTIES ('page-row-limit' = '40', 'bloom-filter-columns' = 'trace') AS"
                        + " SELECT id, timestamp_seconds(1793232000 + 180 * id) AS ts, id % 37 AS device, concat('s', id % 4) AS service,"
                        + " md5(string(id)) AS trace, nullif(id % 100, 5) AS v FROM range(0, " + 6 * ROWS_A_DAY
                        + ", 1, 1)");
        spark.conf().set("spark.sql.adaptive.enabled", false);
    }

    private Executed check(String query) {
        expect("SELECT * FROM t");
        Executed executed = Executed.of(sql(query));
        assertThat(executed.rows())
                .as(query)
                .containsExactlyInAnyOrderElementsOf(rows(query.replace("FROM t", "FROM expected")));
        return executed;
    }

    private String explain(String query) {
        return rows("EXPLAIN " + query).get(0);
    }

    private static String ranked(String window, String condition) {
        return "SELECT * FROM (SELECT *, " + window + " AS n FROM t) WHERE " + condition;
    }

    @Test
    void onlyTheLatestRowsOfEachKeyAreDecoded() {
        run("UPDATE t SET v = -v WHERE id % 7 = 0", "DELETE FROM t WHERE id > 2875");
        Map<String, Integer> decoded = Map.of(
                ranked("row_number() OVER (PARTITION BY device ORDER BY ts DESC)", "n = 1"),
                37,
                ranked("rank() OVER (PARTITION BY service, device % 2 ORDER BY ts DESC, v)", "3 > n"),
                8 * 2,
                ranked("dense_rank() OVER (PARTITION BY service ORDER BY ts)", "n IN (1, 3)"),
                4 * 3,
                "SELECT device, max_by(trace, ts), max(ts) FROM t WHERE v % 2 = 0 GROUP BY device",
                37,
                "SELECT service, min(struct(ts, v)) FROM t GROUP BY service",
                4,
                "SELECT min_by(trace, ts) FROM t",
                1);
        decoded.forEach((query, winners) -> {
            Executed top = check(query);
            assertThat(top.metric("rowsDecoded"))
                    .as(query)
                    .isBetween(
                            (long) winners,
                            (long) winners
                                    * top.scans().get(0).inputPartitions().size());
            assertThat(top.sorts()).as(query).isLessThanOrEqualTo(query.contains("OVER") ? 1 : 2);
        });
        assertThat(explain(ranked("rank() OVER (PARTITION BY device ORDER BY ts DESC)", "n <= 2")))
                .contains("top 2 by ts descending for each (device)")
                .doesNotContain("WindowGroupLimit");
    }

    @Test
    void aKeyThatAppearsOnlyInAnOldFragmentIsFound() {
        run(
                "INSERT INTO t VALUES (-1, TIMESTAMP '2026-10-01', 1, 'old', '', 1), (-2, TIMESTAMP '2026-10-02', 1, NULL, '', 1), (-3, NULL, 1, 'timeless', '', 1)",
                "UPDATE t SET service = 'renamed' WHERE id = 7");
        spark.conf().set("spark.sql.leafNodeDefaultParallelism", 1);

        assertThat(check(ranked("row_number() OVER (PARTITION BY service ORDER BY ts DESC)", "n <= 2"))
                        .rows())
                .hasSize(4 * 2 + 4);
    }

    @Test
    void whatDependsOnOtherRowsSeesThemAll() {
        String window = " OVER (PARTITION BY device ORDER BY ts DESC)";
        for (String query : List.of(
                ranked("lead(v)" + window + " AS before, row_number()" + window, "n = 1"),
                ranked("percent_rank()" + window + " AS share, row_number()" + window, "n = 2"),
                ranked("row_number()" + window, "n = 1 OR v = 3"),
                "SELECT device, max_by(v, ts), count(*) FROM t GROUP BY device",
                "SELECT device, max_by(v, ts), min_by(v, ts) FROM t GROUP BY device",
                "SELECT device, max_by(v, ts) FILTER (WHERE v < 9) FROM t GROUP BY device")) {
            assertThat(check(query).metric("rowsDecoded")).as(query).isEqualTo(6 * ROWS_A_DAY);
        }
    }

    @Test
    void functionsOfTheTimePrune() {
        spark.conf().set("spark.sql.session.timeZone", "America/New_York");
        // Each of these is true for at most the 25 hours of 1 November, which lie in two fragments.
        List<String> conditions = List.of(
                "to_date(ts) = '2026-11-01'",
                "date_trunc('day', ts) = '2026-11-01'",
                "date_trunc('hour', ts) IN (TIMESTAMP '2026-11-01 01:00', TIMESTAMP '2026-11-01 07:00')",
                "trunc(ts, 'month') = '2026-11-01' AND date_add(ts, 1) < '2026-11-03'",
                "unix_timestamp(ts) BETWEEN 1793510000 AND 1793520000",
                "unix_millis(ts) div 1000 * 1000 = 1793512800000",
                "date_format(ts, 'yyyy-MM-dd HH:mm') = '2026-11-01 01:30'",
                "from_unixtime(unix_timestamp(ts), 'yyyyMMdd') = '20261101' OR year(ts) = 2020",
                "string(ts) LIKE '2026-11-01 0%'",
                "ts + INTERVAL 1 DAY >= '2026-11-02 01:00' AND ts - INTERVAL 90 MINUTES < '2026-11-01 05:00'",
                "timestampadd(HOUR, 2, ts) BETWEEN '2026-11-01 05:00' AND '2026-11-01 06:00'",
                "to_date(from_utc_timestamp(ts, 'UTC')) = '2026-11-01'");
        expect("SELECT * FROM t");
        assertSameUnder(conditions);
        for (String condition : conditions) {
            Executed day = Executed.of(sql("SELECT id FROM t WHERE " + condition));
            assertThat(day.rows()).as(condition).isNotEmpty();
            assertThat(day.metric("fragmentsRead")).as(condition).isBetween(1L, 2L);
            assertThat(day.metric("rowsDecoded"))
                    .as(condition)
                    .isLessThanOrEqualTo(day.rows().size() + 6 * 20);
        }
        assertThat(check("SELECT id FROM t WHERE ts + INTERVAL 1 MONTH < '2026-11-01'")
                        .metric("fragmentsRead"))
                .isZero();
        assertThat(check("SELECT id FROM t WHERE date_format(ts, 'dd/MM/yyyy') < '02/11/2026'")
                        .metric("fragmentsRead"))
                .isEqualTo(6);
        assertThat(explain("SELECT id FROM t WHERE year(ts) = 2027"))
                .contains("0 of 6 fragments", "ts >= 2027-01-01T05:00:00Z");
    }

    @Test
    void theResultsOfSubqueriesPrune() {
        String lastHour = "SELECT * FROM t WHERE ts >= (SELECT max(ts) FROM t) - INTERVAL 1 HOUR";
        Map<String, Integer> decoded = Map.of(
                lastHour,
                21,
                "SELECT * FROM t WHERE to_date(ts) = (SELECT max(to_date(ts)) FROM t WHERE id % 1000 = 1)",
                ROWS_A_DAY,
                "SELECT * FROM t WHERE trace = (SELECT trace FROM t WHERE id = 77)",
                1,
                "SELECT * FROM t WHERE trace IN (SELECT nullif(trace, md5('9')) FROM t WHERE id BETWEEN 5 AND 9)",
                4);
        decoded.forEach((query, rows) -> {
            Executed found = check(query);
            assertThat(found.rows()).as(query).hasSize(rows);
            assertThat(List.of(found.metric("rowsDecoded"), found.shuffles(), (long)
                            found.scans().size()))
                    .as(query)
                    .containsExactly((long) rows, 0L, 1L);
        });
        check("SELECT id FROM t WHERE id = (SELECT id FROM t WHERE v = -1) OR id IN (SELECT id FROM t WHERE id = 3)");
        check("SELECT id FROM t WHERE v NOT IN (SELECT v FROM t WHERE id < 9)");
        check("SELECT id FROM t WHERE v IN (SELECT v FROM t WHERE v < 0)");
        assertThat(check("SELECT id FROM t WHERE id IN (SELECT 2 * id FROM range(10001))")
                        .rows())
                .hasSize(3 * ROWS_A_DAY);
        assertThat(check("SELECT id FROM t WHERE repeat(trace, 9) IN (SELECT repeat(trace, 9) FROM t WHERE id < 2)")
                        .rows())
                .hasSize(2);
        assertThatThrownBy(() -> rows("SELECT id FROM t WHERE id = (SELECT id FROM t)"))
                .hasMessageContaining("SCALAR_SUBQUERY_TOO_MANY_ROWS");

        assertThat(explain(lastHour)).contains("1 of 6 fragments");
        assertThat(explain("SELECT * FROM t WHERE id = (SELECT max(int(raise_error(trace))) FROM t)"))
                .contains("to be pruned by the results of subqueries");
    }

    @Test
    void aStatementConflictsWithChangesToWhatItsSubqueryRead() {
        assertThat(mayRace(
                        () -> assertRefused(
                                () -> sql("DELETE FROM t WHERE ts < (SELECT max(ts) FROM t) - INTERVAL 100 HOURS"),
                                "VARVE_CONFLICT"),
                        "metadata",
                        () -> otherSession().sql("DELETE FROM t WHERE ts >= '2026-11-02'")))
                .isTrue();

        sql("DELETE FROM t WHERE ts <= (SELECT max(ts) FROM t) - INTERVAL 1 HOUR");
        sql("UPDATE t SET v = (SELECT min(id) FROM t) WHERE id = (SELECT max(id) FROM t)");
        assertThat(rows("SELECT count(*), max(v) FROM t")).containsExactly("20,1900");
    }

    @Test
    void timeBucketsThatHoldWholeFragmentsAreAnsweredFromManifests() {
        String daily = "SELECT date(ts), count(*), count(v), min(ts), max(v) - min(v) FROM t GROUP BY 1";
        for (String query : List.of(
                daily,
                "SELECT year(ts), month(ts), count(*) FROM t WHERE dayofweek(ts) > 1 GROUP BY 1, 2 HAVING max(id) > 0",
                "SELECT DISTINCT date_format(ts, 'yyyy-MM') FROM t",
                "SELECT count(*), max(ts) FROM t WHERE date_trunc('day', ts) = '2026-11-01'")) {
            Executed answered = check(query);
            assertThat(answered.scans()).as(query).isEmpty();
            assertThat(answered.nodes()).as(query).anyMatch(LocalTableScanExec.class::isInstance);
        }

        run("UPDATE t SET v = 1000 WHERE id = 7", "DELETE FROM t WHERE id = 480");
        assertThat(check(daily).metric("rowsDecoded")).isEqualTo(2 * ROWS_A_DAY - 1);
        assertThat(check("SELECT date(ts), count(*) FROM t WHERE ts >= '2026-10-29 23:00' GROUP BY 1")
                        .metric("rowsDecoded"))
                .isEqualTo(20);
        assertThat(explain(daily)).contains("6 of 6 fragments, 4 of them answered from manifests");

        spark.conf().set("spark.sql.session.timeZone", "America/New_York");
        assertThat(check(daily).metric("fragmentsRead")).isEqualTo(6);
        assertThat(check("SELECT trunc(ts, 'month'), count(*) FROM t GROUP BY 1")
                        .metric("fragmentsRead"))
                .isEqualTo(1);
    }
}
