package dev.varve.benchmark;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Batches that continue the view {@code input}, as a pipeline that delivers at least once would. Each has 5,000 new rows,
 * and the 5,000 before them again, of which 2% have changed.
 */
final class Redeliveries {
    static final int BATCHES = 10;
    private static final int NEW_ROWS = 5000;

    private final SparkSession spark;
    private final List<Long> firstTimes = new ArrayList<>();
    private final Map<String, Integer> deliveredTo = new HashMap<>();

    /** @param stage stores the rows of a query, and gives them the name of a view */
    Redeliveries(SparkSession spark, long rows, BiConsumer<String, String> stage) {
        this.spark = spark;
        stage.accept("last_rows", "SELECT * FROM input WHERE event_id >= " + (rows - NEW_ROWS));
        for (int batch = 0; batch < BATCHES; batch++) {
            stage.accept(
                    "batch_" + batch,
                    "SELECT /*+ COALESCE(1) */ * FROM ("
                            + lastRowsMovedOn(batch, "IF(event_id % 50 = 0, 1 - score, score)") + " UNION ALL "
                            + lastRowsMovedOn(batch + 1, "score") + ")");
            firstTimes.add(spark.sql("SELECT unix_micros(min(event_time)) FROM batch_" + batch)
                    .head()
                    .getLong(0));
        }
    }

    /** Replaces {@code $batch} with the next batch for this table, and {@code $since} with that batch's earliest time. */
    String fillIn(String sql, String table) {
        if (!sql.contains("$batch")) {
            return sql;
        }
        int batch = deliveredTo.merge(table, 1, Integer::sum) - 1;
        return sql.replace("$batch", "batch_" + batch)
                .replace("$since", "TIMESTAMP '" + Instant.EPOCH.plus(firstTimes.get(batch), ChronoUnit.MICROS) + "'");
    }

    private String lastRowsMovedOn(int steps, String score) {
        long micros = steps
                * spark.sql("SELECT unix_micros(max(event_time)) - unix_micros(min(event_time)) + 1 FROM last_rows")
                        .head()
                        .getLong(0);
        Map<String, String> changed = Map.of(
                "event_id", "event_id + " + steps * NEW_ROWS,
                "event_time", "timestamp_micros(unix_micros(event_time) + " + micros + ")",
                "insert_time", "timestamp_micros(unix_micros(insert_time) + " + micros + ")",
                "score", score);
        return Stream.of(spark.table("input").columns())
                .map(column -> changed.getOrDefault(column, column) + " AS " + column)
                .collect(Collectors.joining(", ", "SELECT ", " FROM last_rows"));
    }
}
