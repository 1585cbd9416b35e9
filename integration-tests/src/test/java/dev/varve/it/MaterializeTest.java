package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.examples.Earthquakes;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaterializeTest extends LakeTest {
    private static final String DAILY = "SELECT date(ts) AS day, count(*) AS n, sum(v) AS total FROM source GROUP BY 1";

    /** Four events a day from 1 to 3 March, and an empty daily roll-up {@code t}. */
    private void tables(String properties) {
        run(
                "CREATE TABLE events PARTITIONED BY (days(ts)) AS SELECT id, timestamp_seconds(1772323200 + id * 21600) AS ts, 1 AS v, 2 AS w FROM range(12)",
                "CREATE TABLE t (day DATE, n BIGINT, total BIGINT) PARTITIONED BY (day) " + properties);
    }

    private List<String> materialize(String arguments) {
        return inOrder(call("materialize(table => 't'" + arguments + ")"));
    }

    private List<String> first(String query, String arguments) {
        return materialize(", source => '" + namespace + ".events', query => '" + query + "'" + arguments);
    }

    private List<String> rebuilt() {
        return materialize("").stream().filter(row -> !row.contains("fresh")).toList();
    }

    @Test
    void onTheEarthquakeFilesOnlyTheDaysThatAMergeTouchedAreRebuilt() {
        Earthquakes quakes = new Earthquakes(spark, "events");
        sql(
                "CREATE TABLE t (day DATE, n BIGINT, total DECIMAL(19, 6)) PARTITIONED BY (day) TBLPROPERTIES ('allow-window' = 'true')");
        String query = "SELECT date(time), count(*), sum(mag) FROM %s GROUP BY 1";
        for (Path file : TestData.earthquakes()) {
            quakes.merge(file);
            String last = "(SELECT max(snapshot_id) FROM " + namespace + ".events.snapshots)";
            List<String> touched = rows(
                    "SELECT DISTINCT date(time) FROM " + namespace + ".events.changes WHERE _commit_version = " + last);

            List<String> built = first(query.formatted("source"), "").stream()
                    .filter(row -> row.contains("built"))
                    .map(row -> row.substring(0, 10))
                    .toList();
            assertThat(built).isEqualTo(touched);
            assertSame("SELECT * FROM t", query.formatted("events"));
            long version = version();
            assertThat(rebuilt()).isEmpty();
            assertThat(version()).isEqualTo(version);
        }
        assertThat(number("SELECT count(DISTINCT source_data_hash) FROM " + namespace + ".t.partitions"))
                .isGreaterThan(1);
    }

    @Test
    void everyChangeToTheRowsMakesItsPartitionStaleAndMaintenanceDoesNot() {
        tables("");
        assertThat(first(DAILY, ", dry_run => true"))
                .containsExactly("2026-03-01,built,null", "2026-03-02,built,null", "2026-03-03,built,null");
        assertThat(version()).isZero();
        assertThat(first(DAILY, ", window => '2026-03-02..2026-03-04'"))
                .containsExactly("2026-03-02,built,1", "2026-03-03,built,1", "2026-03-04,empty,0");
        assertThat(about("SELECT key, rows FROM t.partitions"))
                .containsExactly("2026-03-02,1", "2026-03-03,1", "2026-03-04,0");
        assertThat(rebuilt()).containsExactly("2026-03-01,built,1");

        run(
                "INSERT INTO events VALUES (20, TIMESTAMP '2026-03-01 01:00', 5, 0), (21, TIMESTAMP '2026-03-09', 1, 0)",
                "UPDATE events SET v = 7 WHERE id = 4",
                "DELETE FROM events WHERE id BETWEEN 8 AND 11");
        assertThat(rebuilt())
                .containsExactly(
                        "2026-03-01,built,1", "2026-03-02,built,1", "2026-03-03,empty,0", "2026-03-09,built,1");
        call("rewrite_data_files(table => '" + namespace + ".events', force => true)");
        call("rewrite_manifests('" + namespace + ".events')");
        run("ALTER TABLE events ADD COLUMN unused INT");
        assertThat(rebuilt()).isEmpty();

        call("rollback_to_snapshot('" + namespace + ".events', 0)");
        assertThat(rebuilt())
                .containsExactly(
                        "2026-03-01,built,1", "2026-03-02,built,1", "2026-03-03,built,1", "2026-03-09,empty,0");
        run("DELETE FROM t WHERE day = '2026-03-01'", "UPDATE t SET n = 0 WHERE day = '2026-03-02'");
        assertThat(rebuilt()).containsExactly("2026-03-01,built,1", "2026-03-02,built,1");
        run("ALTER TABLE events DROP COLUMN v", "ALTER TABLE events RENAME COLUMN w TO v");
        materialize(", lookback => 3, lookback_from => '2026-03-04 09:00'");
        assertThat(rows("SELECT * FROM t")).containsExactly("2026-03-01,4,8", "2026-03-02,4,8", "2026-03-03,4,8");
    }

    @Test
    void aRunOfPartitionsIsOneCommitAndOtherTablesViewsAndTheZoneAreInputs() {
        tables("TBLPROPERTIES ('allow-window' = 'true')");
        run("CREATE TABLE rates AS SELECT 10 AS rate", "CREATE TEMP VIEW scaled AS SELECT rate FROM rates");
        first(
                "SELECT date(ts) day, count(*) n, sum(v) * (SELECT max(rate) FROM scaled) total FROM source GROUP BY 1 -- note\n;",
                "");
        assertThat(about("SELECT count(*) FROM t.snapshots WHERE operation = 'overwrite'"))
                .containsExactly("1");
        assertThat(rebuilt()).isEmpty();
        for (String change : List.of(
                "UPDATE rates SET rate = 20",
                "CREATE OR REPLACE TEMP VIEW scaled AS SELECT rate + 5 AS rate FROM rates")) {
            sql(change);
            assertThat(rebuilt()).hasSize(3);
        }
        spark.conf().set("spark.sql.session.timeZone", "America/New_York");
        assertThat(rebuilt()).hasSize(4);
        assertThat(rows("SELECT * FROM t"))
                .containsExactly("2026-02-28,1,25", "2026-03-01,4,100", "2026-03-02,4,100", "2026-03-03,3,75");
    }

    @Test
    void inputsThatCannotBeTrackedNeedForce() {
        tables("");
        spark.range(1).write().parquet(folder("plain").toString());
        spark.createDataFrame(List.of(RowFactory.create(1)), StructType.fromDDL("x INT"))
                .createOrReplaceTempView("local");
        for (String input : List.of(
                "rand() < 2", "ts < now()", "EXISTS (TABLE parquet.`" + folder("plain") + "`)", "v IN (TABLE local)")) {
            assertRefused(
                    () -> first(DAILY.replace("GROUP", "WHERE " + input + " GROUP"), ""),
                    "VARVE_UNTRACKED_INPUT",
                    "force => true");
        }
        assertThat(first(DAILY.replace("GROUP", "WHERE rand() < 2 GROUP"), ", force => true, window => '2026-03-01'"))
                .containsExactly("2026-03-01,built,1");
    }

    @Test
    void aPartitionWhoseSourceHasPassedRetentionIsKept() {
        tables("");
        sql("UPDATE events SET ts = ts - INTERVAL 20 YEARS");
        first(DAILY, ", window => '2006-03-01'");
        run("ALTER TABLE events SET TBLPROPERTIES ('data-retention' = '30 days')", "DELETE FROM events");
        assertThat(materialize(", window => '2006-03-01', force => true")).containsExactly("2006-03-01,frozen,1");
    }

    @Test
    void hoursFeedDaysAndNotTheOtherWayRound() {
        tables("");
        sql(
                "CREATE TABLE hourly (ts TIMESTAMP, v BIGINT) PARTITIONED BY (hours(ts)) TBLPROPERTIES ('allow-window' = 'true')");
        String hours =
                "materialize(table => 'hourly', source => '%s', query => 'SELECT date_trunc(\"hour\", ts), sum(v) FROM source GROUP BY 1')";
        call(hours.formatted("events"));
        materialize(", source => 'hourly', query => '" + DAILY + "'");
        sql("UPDATE events SET v = 5 WHERE id = 5");
        call("materialize('hourly')");
        assertThat(rebuilt()).containsExactly("2026-03-02,built,1");
        assertThat(rows("SELECT total FROM t")).containsExactly("4", "4", "8");

        assertRefused(() -> call(hours.formatted("t")), "VARVE_CANNOT_SLICE", "no event time");
        sql("CREATE TABLE days (ts TIMESTAMP, v BIGINT) PARTITIONED BY (days(ts))");
        call("materialize('days', 'events', 'SELECT ts, v FROM source', '2026-03-01')");
        assertRefused(() -> call(hours.formatted("days")), "VARVE_CANNOT_SLICE", "whole day", "by hour");
    }

    @Test
    void badCallsChangeNothing() {
        tables("");
        assertRefused(() -> materialize(""), "VARVE_INVALID_ARGUMENT", "remembers none");
        assertRefused(() -> first("SELECT 1) UNION (SELECT 2", ""), "VARVE_INVALID_ARGUMENT", "one SELECT");
        assertRefused(() -> first("DROP TABLE events", ""), "VARVE_INVALID_ARGUMENT", "one SELECT");
        assertRefused(() -> first(DAILY, ", window => '2026-03'"), "VARVE_WRONG_GRANULARITY", "2026-03");
        assertRefused(
                () -> first(DAILY, ", window => '2026-03-01', lookback => 1"), "VARVE_INVALID_ARGUMENT", "either");
        assertRefused(
                () -> first(DAILY.replace("date(ts)", "date(ts) + 1"), ""), "VARVE_ROW_OUTSIDE_WINDOW", "2026-03-02");
        assertThat(version()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARTITIONED BY (days(ts))", "TBLPROPERTIES ('event-time-column' = 'ts')"})
    void aRowFarInTheFutureAddsOnePartition(String structure) {
        run(
                "CREATE TABLE events (ts TIMESTAMP, v INT) " + structure,
                "INSERT INTO events SELECT /*+ COALESCE(1) */ * FROM VALUES (TIMESTAMP '2026-03-01', 1), (TIMESTAMP '9999-12-31', 2)",
                "CREATE TABLE t (day DATE, n BIGINT, total BIGINT) PARTITIONED BY (day)");

        assertThat(first(DAILY, "")).containsExactly("2026-03-01,built,1", "9999-12-31,built,1");
        sql("DELETE FROM events WHERE v = 2");
        assertThat(materialize("")).hasSize(2).contains("9999-12-31,empty,0");
        assertThat(rows("SELECT * FROM t")).containsExactly("2026-03-01,1,1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT date(ts), id, id - lag(id) OVER (ORDER BY ts) FROM source",
                "SELECT date(ts), id, 0 FROM source ORDER BY id LIMIT 2",
                "SELECT date(ts), count(*), (SELECT count(*) FROM source) FROM source GROUP BY 1"
            })
    void aQueryThatLooksBeyondAPartitionSeesOneAtATime(String query) {
        tables("TBLPROPERTIES ('allow-window' = 'true')");
        first(query, "");

        assertThat(rows("SELECT * FROM t"))
                .isEqualTo(Stream.of(1, 2, 3)
                        .flatMap(day ->
                                rows("WITH source AS (SELECT * FROM events WHERE day(ts) = " + day + ") " + query)
                                        .stream())
                        .sorted()
                        .toList());
        assertThat(rebuilt()).isEmpty();
    }

    /** The commits that building 1 and 2 March takes. */
    private long commits(String query) {
        String overwrites = "SELECT count(*) FROM " + namespace + ".t.snapshots WHERE operation = 'overwrite'";
        long before = number(overwrites);
        first(query, ", window => '2026-03-01..2026-03-02'");
        return number(overwrites) - before;
    }

    @Test
    void partitionsShareARunOnlyIfThePlanKeepsThemApart() {
        tables("TBLPROPERTIES ('allow-window' = 'true')");
        sql("CREATE TABLE rates AS SELECT 1 AS v, 10 AS rate");
        spark.conf().set("spark.sql.shuffle.partitions", 1);
        List<String> apart = List.of(
                "SELECT count(DISTINCT v) n, count(DISTINCT w) total, to_date(ts) day FROM source GROUP BY 3",
                "SELECT date(min(ts)), count(*), 0 FROM source GROUP BY date_trunc(\"hour\", ts), v",
                "SELECT date(window.start), count(*), 0 FROM source GROUP BY window(ts, \"6 hours\")",
                "SELECT * FROM (SELECT date(ts), id, rank() OVER (PARTITION BY date(ts) ORDER BY id) r FROM source) WHERE r = 1",
                "SELECT DISTINCT date(ts), rate, explode(array(1, 2)) FROM source LEFT JOIN rates USING (v)",
                "SELECT date(ts), v, 0 FROM source UNION SELECT date(ts), w, 1 FROM source WHERE v IN (SELECT v FROM rates)");
        List<String> mixed = List.of(
                "SELECT date(max(ts)), count(*), 0 FROM source GROUP BY v",
                "SELECT date(ts), id, sum(v) OVER (PARTITION BY trunc(ts, \"month\")) FROM source",
                "SELECT date(a.ts), count(*), 0 FROM source a JOIN source b USING (v) GROUP BY 1",
                "SELECT date(ts), id, 0 FROM source WHERE id + 1 IN (SELECT id FROM source)",
                "SELECT date(ts), rate, 0 FROM source RIGHT JOIN rates USING (v)",
                "SELECT date(timestamp_seconds(1772323200 + id * 21600)), id, 0 FROM source");

        assertThat(apart)
                .allSatisfy(query -> assertThat(commits(query)).as(query).isEqualTo(1));
        assertThat(mixed)
                .allSatisfy(query -> assertThat(commits(query)).as(query).isEqualTo(2));
    }

    @Test
    void rowsThatWerePurgedLeaveTheRollup() {
        run(
                "CREATE TABLE visits PARTITIONED BY (days(ts), tenant) AS SELECT TIMESTAMP '2026-03-01' AS ts, id AS tenant FROM range(2)",
                "CREATE TABLE t (day DATE, n BIGINT) PARTITIONED BY (days(day))");
        call("materialize('t', '" + namespace
                + ".visits', 'SELECT date(ts) AS day, count(*) AS n FROM source GROUP BY 1')");
        sql("DELETE FROM visits WHERE tenant = 1");
        call("purge('" + namespace + ".visits')");
        assertThat(rows(call("materialize('t')"))).containsExactly("2026-03-01,built,1");
        assertThat(rows("SELECT n FROM t")).containsExactly("1");
    }
}
