package dev.varve.benchmark;

import java.util.List;
import java.util.stream.Stream;

/** What the benchmark runs, in order. In a statement, {@code $t} is the table and {@code $i} the repetition. */
final class Scenarios {
    /**
     * One row of the result.
     *
     * @param setUp run once before, untimed
     * @param writes how many times the statement runs if it changes the table; 0 for a read
     * @param reportsBytes whether the result also gives the bytes written
     */
    record Scenario(String name, Format.Shape shape, List<String> setUp, String sql, int writes, boolean reportsBytes) {
        /** Plain Parquet cannot be updated, so it takes no part once the table has been. */
        boolean suits(Format format) {
            return format != Format.PARQUET || (writes == 0 && !name.endsWith("-updated"));
        }
    }

    private static final String SCAN = "SELECT * FROM $t";
    private static final String AGGREGATE =
            "SELECT service, count(*), max(latency_ms), sum(bytes) FROM $t GROUP BY service";
    private static final String REPLAY = SCAN + " ORDER BY event_time";

    static final List<Scenario> ALL = List.of(
            read("scan", SCAN),
            read("aggregate", AGGREGATE),
            read("hour", SCAN + " WHERE event_time >= '2026-03-04 10:00' AND event_time < '2026-03-04 11:00'"),
            read("arrived", SCAN + " WHERE insert_time >= '2026-03-04 10:00' AND insert_time < '2026-03-04 11:00'"),
            read("needle", SCAN + " WHERE trace_id = '$needle'"),
            read("rare", SCAN + " WHERE status = 503 AND level = 'ERROR'"),
            read("bounds", "SELECT count(*), min(event_time), max(event_time) FROM $t"),
            read("replay", REPLAY),
            new Scenario("replay-appended", Format.Shape.AS_ARRIVED, List.of(), REPLAY, 0, false),
            read("latest", SCAN + " ORDER BY event_time DESC LIMIT 100"),
            new Scenario(
                    "sessions",
                    Format.Shape.BY_DEVICE,
                    List.of(),
                    "SELECT device_id, event_time, lag(event_time) OVER (PARTITION BY device_id ORDER BY event_time) AS previous FROM $t",
                    0,
                    false),
            write("update", List.of(), "UPDATE $t SET latency_ms = latency_ms + 1 WHERE device_id % 100 = $i", 5, true),
            read("scan-updated", SCAN),
            read("aggregate-updated", AGGREGATE),
            write(
                    "merge",
                    List.of(),
                    "MERGE INTO $t t USING corrections c ON t.event_id = c.event_id WHEN MATCHED THEN UPDATE SET score = c.score",
                    1,
                    true),
            write("append", List.of(), "INSERT INTO $t SELECT * FROM arrivals", 5, false),
            write(
                    "backfill",
                    List.of("ALTER TABLE $t ADD COLUMN slow BOOLEAN"),
                    "UPDATE $t SET slow = latency_ms > 200",
                    1,
                    true));

    static final List<String> NAMES =
            Stream.concat(Stream.of("load"), ALL.stream().map(Scenario::name)).toList();

    private Scenarios() {}

    private static Scenario read(String name, String sql) {
        return new Scenario(name, Format.Shape.BY_TIME, List.of(), sql, 0, false);
    }

    private static Scenario write(String name, List<String> setUp, String sql, int times, boolean reportsBytes) {
        return new Scenario(name, Format.Shape.BY_TIME, setUp, sql, times, reportsBytes);
    }
}
