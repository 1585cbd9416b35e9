package dev.varve.benchmark;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The formats under test, each laid out as its own documentation advises. */
enum Format {
    PARQUET,
    ICEBERG,
    DELTA,
    VARVE;

    /** How a table is laid out. */
    enum Shape {
        /** By day and in time order. */
        BY_TIME,
        /** In eight buckets of devices, each in order of device and time. */
        BY_DEVICE,
        /** As {@link #BY_TIME}, but from fifty appends in order of arrival. */
        AS_ARRIVED,
        /** As {@link #BY_TIME}, but from the same rows in random order. */
        SHUFFLED,
        /** As {@link #BY_TIME}, but from forty appends that each span all days. */
        INTERLEAVED,
        /** As {@link #BY_TIME}, and in Varve with a unique key. */
        KEYED,
        /** Log lines by day and in time order, with a bloom filter. Varve also has search indexes. */
        LINES,
        /** The same lines, each as a time and a variant. */
        JSON;

        /** The view that has the rows to load. */
        String input() {
            return isLogs() || this == SHUFFLED ? name().toLowerCase(Locale.ROOT) : "input";
        }

        String time() {
            return isLogs() ? "ts" : "event_time";
        }

        private boolean isLogs() {
            return this == LINES || this == JSON;
        }
    }

    private static final int APPENDS = 50;
    private static final int INTERLEAVED_APPENDS = 40;

    String table(Shape shape) {
        String catalog = this == ICEBERG ? "ice" : this == VARVE ? "lake" : "spark_catalog";
        return catalog + ".bench." + (name() + "_" + shape).toLowerCase(Locale.ROOT);
    }

    /** Creates the table, with the columns of the shape's input. Only Varve's table takes {@code properties}. */
    void create(SparkSession spark, Shape shape, Map<String, String> properties) {
        String table = table(shape);
        String columns = " (" + spark.table(shape.input()).schema().toDDL() + ") ";
        boolean byDevice = shape == Shape.BY_DEVICE;
        String partitioned =
                "PARTITIONED BY (" + (byDevice ? "bucket(8, device_id)" : "days(" + shape.time() + ")") + ") ";
        String order = order(shape);
        switch (this) {
            case PARQUET ->
                spark.sql("CREATE TABLE " + table + columns + "USING parquet "
                        + (byDevice ? "CLUSTERED BY (device_id) SORTED BY (" + order + ") INTO 8 BUCKETS" : ""));

            case DELTA ->
                spark.sql("CREATE TABLE " + table + columns
                        + "USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = 'true'"
                        + (shape == Shape.JSON ? ", 'delta.enableVariantShredding' = 'true')" : ")"));

            case ICEBERG -> {
                spark.sql("CREATE TABLE " + table + columns + "USING iceberg " + partitioned
                        + "TBLPROPERTIES ('format-version' = '3', 'write.update.mode' = 'merge-on-read',"
                        + " 'write.merge.mode' = 'merge-on-read', 'write.delete.mode' = 'merge-on-read', 'write.parquet.compression-codec' = 'zstd'"
                        + (shape == Shape.LINES
                                ? ", 'write.parquet.bloom-filter-enabled.column.trace_id' = 'true')"
                                : ")"));
                spark.sql("ALTER TABLE " + table + " WRITE DISTRIBUTED BY PARTITION LOCALLY ORDERED BY " + order);
            }
            case VARVE ->
                spark.sql("CREATE TABLE " + table + columns + "USING varve " + partitioned
                        + "TBLPROPERTIES ('event-time-column' = '" + shape.time() + "', 'sort-order' = '" + order + "'"
                        + varveProperties(shape)
                        + properties.entrySet().stream()
                                .map(each -> ", " + quoted(each.getKey()) + " = " + quoted(each.getValue()))
                                .collect(Collectors.joining())
                        + ")");
        }
    }

    /** Loads the table from the shape's input. */
    void load(SparkSession spark, Shape shape) {
        String table = table(shape);
        if (shape == Shape.INTERLEAVED) {
            for (int i = 0; i < INTERLEAVED_APPENDS; i++) {
                spark.sql("INSERT INTO " + table + " SELECT * FROM input WHERE event_id % " + INTERLEAVED_APPENDS
                        + " = " + i);
            }
            return;
        } else if (shape != Shape.AS_ARRIVED) {
            String rows = this == PARQUET && shape == Shape.BY_DEVICE
                    ? "SELECT /*+ REPARTITION(8, device_id) */ * FROM input"
                    : "SELECT * FROM " + shape.input()
                            + (this == PARQUET || this == DELTA ? " ORDER BY " + order(shape) : "");
            spark.sql("INSERT INTO " + table + " " + rows);
            return;
        }
        Row span = spark.sql("SELECT unix_micros(min(insert_time)), unix_micros(max(insert_time)) FROM input")
                .head();
        long step = (span.getLong(1) - span.getLong(0)) / APPENDS + 1;
        for (long from = span.getLong(0); from <= span.getLong(1); from += step) {
            spark.sql("INSERT INTO " + table + " SELECT * FROM input WHERE insert_time >= timestamp_micros(" + from
                    + ") AND insert_time < timestamp_micros(" + (from + step) + ")");
        }
    }

    private static String order(Shape shape) {
        return shape == Shape.BY_DEVICE ? "device_id, event_time" : shape.time();
    }

    private static String varveProperties(Shape shape) {
        return switch (shape) {
            case LINES -> ", 'bloom-filter-columns' = 'trace_id', 'search-columns' = 'message, attrs'";
            case JSON -> "";
            case KEYED -> ", 'insert-time-column' = 'insert_time', 'unique-key' = 'event_time, event_id'";
            default -> ", 'insert-time-column' = 'insert_time'";
        };
    }

    private static String quoted(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }
}
