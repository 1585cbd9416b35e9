package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The order in which a stream delivers rows that take several batches. */
class StreamOrderTest extends StreamTest {
    private static final long MARCH_1 = 1772323200;

    private DataStreamReader slowly(boolean byTime) {
        return stream().option("maxFilesPerTrigger", 1).option("withEventTimeOrder", byTime);
    }

    /** Four fragments that each cover nearly the same 40 hours, the earliest last, with some NULL times. */
    private void overlapping(String type, String properties) {
        sql("CREATE TABLE t (id BIGINT, ts " + type + ", until " + type + ") TBLPROPERTIES ('event-time-column' = 'ts'"
                + properties + ")");
        int seconds = type.equals("DATE") ? 86400 : 3600;
        for (int first = 3; first >= 0; first--) {
            sql("""
                INSERT INTO t SELECT id, CAST(IF(id %% 13 = 12, NULL, at) AS %1$s), CAST(at + INTERVAL 9 DAYS AS %1$s)
                FROM (SELECT id, timestamp_seconds(%2$d + id * %3$d) AS at FROM range(%4$d, 40, 4, 1))""".formatted(type, MARCH_1, seconds, first));
        }
    }

    @Test
    void aCompactedDayComesInItsTurnSoAWatermarkDropsNothing() throws Exception {
        sql("CREATE TABLE t (id BIGINT, ts TIMESTAMP) PARTITIONED BY (days(ts))");
        for (int day = 0; day < 4; day++) {
            sql("INSERT INTO t SELECT id, timestamp_seconds(%d + id * 600) FROM range(%d, %d)"
                    .formatted(MARCH_1, day * 144, day * 144 + 144));
        }
        sql("INSERT INTO t VALUES (0, TIMESTAMP '2026-03-01')");
        call("maintain('t')");
        spark.conf().set("spark.sql.shuffle.partitions", 1);

        assertThat(drain(
                        stream()
                                .option("maxFilesPerTrigger", 1)
                                .table("t")
                                .withWatermark("ts", "1 hour")
                                .dropDuplicates("ts"),
                        "a"))
                .hasSize(576);
    }

    @Test
    void withEventTimeOrderAWatermarkDropsNothingFromOverlappingFragments() throws Exception {
        overlapping("TIMESTAMP", "");
        spark.conf().set("spark.sql.shuffle.partitions", 1);

        assertThat(drain(
                        slowly(true).table("t").withWatermark("ts", "0 seconds").dropDuplicates("id", "ts"), "a"))
                .isEqualTo(rows("SELECT * FROM t"));
    }

    @ParameterizedTest
    @CsvSource({"TIMESTAMP_NTZ, true, t", "DATE, false, t.changes"})
    void batchesAreCutByWhenEventsBeginWithNullsFirst(String type, boolean spans, String name) throws Exception {
        overlapping(type, spans ? ", 'event-end-time-column' = 'until'" : "");
        sql("DELETE FROM t WHERE id = 7");

        drain(slowly(true).table(namespace + "." + name).selectExpr("coalesce(string(ts), '')", "id"), "a");

        assertThat(batches.stream().flatMap(List::stream))
                .isEqualTo(rows("SELECT coalesce(string(ts), ''), id FROM t"));
        assertThat(batches).hasSizeBetween(4, 5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void changingTheOptionBetweenRestartsLosesAndDoublesNothing(boolean first) throws Exception {
        overlapping("TIMESTAMP", "");
        List<String> delivered = new ArrayList<>(interrupt(slowly(first).table("t"), "a", 0));
        delivered.addAll(interrupt(slowly(!first).table("t"), "a", 2));
        sql("INSERT INTO t VALUES (50, TIMESTAMP '2026-01-01', NULL)");
        call("rewrite_data_files(table => 't', force => true)");
        delivered.addAll(drain(slowly(first).table("t"), "a"));

        assertThat(delivered).containsExactlyInAnyOrderElementsOf(rows("SELECT * FROM t"));
    }

    @Test
    void aLargeAppendIsOrderedTooButAnOverwriteKeepsItsDeletesFirst() throws Exception {
        // Three tasks then write the days, so fragment ids do not follow time.
        spark.conf().set("spark.sql.adaptive.enabled", false);
        String days = " SELECT id, timestamp_seconds(id * 86400) AS ts FROM range";
        run("CREATE TABLE t PARTITIONED BY (days(ts)) AS" + days + "(1, 6)", "INSERT OVERWRITE t" + days + "(1)");

        assertThat(inOrder(sql("SELECT id FROM t VERSION AS OF 0 ORDER BY _fragment")))
                .isNotEqualTo(rows("SELECT id FROM t VERSION AS OF 0"));

        drain(
                slowly(false)
                        .option("startingVersion", 0)
                        .table(namespace + ".t.changes")
                        .select("_change_type", "id"),
                "a");

        List<String> delivered = batches.stream().flatMap(List::stream).toList();
        assertThat(delivered)
                .hasSize(11)
                .startsWith("insert,1", "insert,2", "insert,3", "insert,4", "insert,5")
                .endsWith("insert,0");
    }

    @Test
    void withEventTimeOrderNeedsAnEventTime() {
        sql("CREATE TABLE t AS SELECT 1 AS id");
        assertRefused(
                () -> drain(slowly(true).table("t"), "a"),
                "VARVE_NO_EVENT_TIME",
                "withEventTimeOrder",
                "event-time-column");
    }
}
