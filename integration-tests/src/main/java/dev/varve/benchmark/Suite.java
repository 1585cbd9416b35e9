package dev.varve.benchmark;

import static dev.varve.benchmark.Scenario.read;
import static dev.varve.benchmark.Scenario.write;

import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The sets of scenarios. Each set begins by loading its tables, and then runs its scenarios in order. */
enum Suite {
    LOCAL(10_000_000),
    KEYS(10_000_000),
    TIME_SERIES(10_000_000),
    OBJECT_STORE(3_000_000),
    SEARCH(3_450_000);

    private static final String ALL = "SELECT * FROM $t";
    private static final Scenario SCAN = read("scan", ALL);
    private static final Scenario AGGREGATE =
            read("aggregate", "SELECT service, count(*), max(latency_ms), sum(bytes) FROM $t GROUP BY service");
    private static final Scenario HOUR =
            read("hour", ALL + " WHERE event_time >= '2026-03-04 10:00' AND event_time < '2026-03-04 11:00'");
    private static final Scenario NEEDLE = read("needle", ALL + " WHERE trace_id = '$needle'");
    private static final Scenario RARE = read("rare", ALL + " WHERE status = 503 AND level = 'ERROR'");
    private static final Scenario REPLAY = read("replay", ALL + " ORDER BY event_time");
    private static final Scenario LATEST = read("latest", ALL + " ORDER BY event_time DESC LIMIT 100");
    private static final Scenario UPDATE =
            write("update", "UPDATE $t SET latency_ms = latency_ms + 1 WHERE device_id % 100 = $i", 5);

    private static final String UPSERT =
            "MERGE INTO $t t USING $batch s ON t.event_time = s.event_time AND t.event_id = s.event_id%s WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

    final long defaultRows;

    Suite(long defaultRows) {
        this.defaultRows = defaultRows;
    }

    /** The layouts of the tables whose load is timed, by the name of the scenario. */
    SortedMap<String, Format.Shape> loads() {
        return new TreeMap<>(
                switch (this) {
                    case LOCAL -> Map.of("load", Format.Shape.BY_TIME, "load-shuffled", Format.Shape.SHUFFLED);
                    case TIME_SERIES, OBJECT_STORE -> Map.of("load", Format.Shape.BY_TIME);
                    case KEYS -> Map.of("load", Format.Shape.KEYED);
                    case SEARCH -> Map.of("load", Format.Shape.LINES, "load-json", Format.Shape.JSON);
                });
    }

    List<Scenario> scenarios() {
        return switch (this) {
            case LOCAL ->
                List.of(
                        SCAN,
                        AGGREGATE,
                        HOUR,
                        read(
                                "arrived",
                                ALL + " WHERE insert_time >= '2026-03-04 10:00' AND insert_time < '2026-03-04 11:00'"),
                        NEEDLE,
                        RARE,
                        read("bounds", "SELECT count(*), min(event_time), max(event_time) FROM $t"),
                        REPLAY,
                        REPLAY.named("replay-appended").on(Format.Shape.AS_ARRIVED),
                        LATEST,
                        read(
                                        "sessions",
                                        "SELECT device_id, event_time, lag(event_time) OVER (PARTITION BY device_id ORDER BY event_time) AS previous FROM $t")
                                .on(Format.Shape.BY_DEVICE),
                        UPDATE,
                        SCAN.named("scan-updated"),
                        AGGREGATE.named("aggregate-updated"),
                        write(
                                "merge",
                                "MERGE INTO $t t USING corrections c ON t.event_id = c.event_id WHEN MATCHED THEN UPDATE SET score = c.score",
                                1),
                        appends(5),
                        write("backfill", "UPDATE $t SET slow = latency_ms > 200", 1)
                                .after("ALTER TABLE $t ADD COLUMN slow BOOLEAN"),
                        write("compact", "CALL lake.system.rewrite_data_files(table => '$t', force => true)", 1)
                                .inPeers(
                                        "CALL ice.system.rewrite_data_files(table => '$t', strategy => 'sort', options => map('rewrite-all', 'true'))")
                                .on(Format.Shape.INTERLEAVED));
            case KEYS ->
                List.of(
                        upserts("upsert", "INSERT INTO $t SELECT * FROM $batch"),
                        upserts("upsert-by-merge", UPSERT.formatted("")),
                        read("count-upserted", "SELECT count(*), max(score), count_if(status = 503) FROM $t")
                                .on(Format.Shape.KEYED));
            case TIME_SERIES ->
                List.of(
                        lastPer("last-per-device", "device_id", 1),
                        lastPer("last-per-service", "service", 20),
                        lastPer("last-per-trace", "trace_id", 1),
                        read("max-by", "SELECT device_id, max_by(url, event_time) AS url FROM $t GROUP BY device_id"),
                        read("replay-backwards", ALL + " ORDER BY event_time DESC"),
                        read("one-day", ALL + " WHERE date_format(event_time, 'yyyy-MM-dd') = '2026-03-04'"),
                        read(
                                "last-hour",
                                ALL + " WHERE event_time >= (SELECT max(event_time) FROM $t) - INTERVAL 1 HOUR"),
                        read("daily", "SELECT date(event_time) AS day, count(*), max(latency_ms) FROM $t GROUP BY 1"));
            case SEARCH ->
                List.of(
                        lines("word", "message LIKE '%HttpServerErrorException%'"),
                        lines("id", "message LIKE '%$needle%'"),
                        lines("phrase", "message ILIKE '%reached the maximum%'"),
                        lines("common", "message LIKE '%Success%'"),
                        lines("trace", "trace_id = '$needle'"),
                        lines("attribute", "attrs['span'] = '$span'"),
                        read(
                                        "json-aggregate",
                                        "SELECT variant_get(body, '$.code.level', 'string') AS level, sum(variant_get(body, '$.size', 'bigint')) AS size FROM $t GROUP BY 1")
                                .on(Format.Shape.JSON),
                        read(
                                        "json-filter",
                                        "SELECT ts, variant_get(body, '$.text', 'string') AS text FROM $t WHERE variant_get(body, '$.span', 'string') = '$span'")
                                .on(Format.Shape.JSON));
            case OBJECT_STORE ->
                List.of(
                        SCAN,
                        AGGREGATE,
                        HOUR,
                        NEEDLE,
                        RARE,
                        LATEST,
                        UPDATE,
                        AGGREGATE.named("aggregate-updated"),
                        appends(20),
                        AGGREGATE.named("aggregate-appended"));
        };
    }

    List<String> scenarioNames() {
        return Stream.concat(loads().keySet().stream(), scenarios().stream().map(Scenario::name))
                .toList();
    }

    private static Scenario lastPer(String name, String key, int rows) {
        return read(
                name,
                "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY %s ORDER BY event_time DESC) AS n FROM $t) WHERE n <= %d"
                        .formatted(key, rows));
    }

    private static Scenario lines(String name, String condition) {
        return read(name, ALL + " WHERE " + condition).on(Format.Shape.LINES);
    }

    private static Scenario appends(int times) {
        return write("append", "INSERT INTO $t SELECT * FROM arrivals", times).withoutBytes();
    }

    private static Scenario upserts(String name, String sql) {
        return write(name, sql, Redeliveries.BATCHES / 2)
                .inPeers(UPSERT.formatted(" AND t.event_time >= $since"))
                .on(Format.Shape.KEYED);
    }
}
