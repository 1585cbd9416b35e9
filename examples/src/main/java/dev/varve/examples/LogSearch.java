package dev.varve.examples;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Loads log files, one event in each line, into a table that can be searched by text and by attribute. */
public final class LogSearch {
    /** Takes from each line its first ISO time, and each {@code key=value} that has no space or quote in it. */
    private static final String PARSED_LINES = """
            SELECT try_cast(regexp_extract(value, r'\\d{4}-\\d\\d-\\d\\d[T ][\\d:.]+(Z|[+-]\\d\\d:?\\d\\d)?', 0) AS TIMESTAMP),
                   value,
                   map_from_arrays(keys, transform(keys, key -> element_at(texts, int(array_position(names, key)))))
            FROM (SELECT *, array_distinct(names) AS keys
                  FROM (SELECT value,
                               regexp_extract_all(value, r'\\b(\\w+)=([^\\s"]+)', 1) AS names,
                               regexp_extract_all(value, r'\\b(\\w+)=([^\\s"]+)', 2) AS texts
                        FROM raw_lines))""";

    private final SparkSession spark;
    private final String table;

    /** Creates the table unless it exists. {@code table} is a name as SQL would have it. */
    public LogSearch(SparkSession spark, String table) {
        this.spark = spark;
        this.table = table;
        spark.sql("CREATE TABLE IF NOT EXISTS " + table
                + " (ts TIMESTAMP, message STRING, attrs MAP<STRING, STRING>) USING varve PARTITIONED BY (days(ts))"
                + " TBLPROPERTIES ('search-columns' = 'message, attrs')");
    }

    /** The files may be compressed. A line without a time is kept, with a NULL time. */
    public void load(List<String> files) {
        spark.read().text(files.toArray(String[]::new)).createOrReplaceTempView("raw_lines");
        spark.sql("INSERT INTO " + table + " " + PARSED_LINES);
    }

    /** The lines that contain a text in any letter case, newest first. */
    public Dataset<Row> containing(String text) {
        return newestFirst("contains(lower(message), lower(:text))", Map.of("text", text));
    }

    /** The lines that have {@code key=value}, newest first. */
    public Dataset<Row> withAttribute(String key, String value) {
        return newestFirst("attrs[:key] = :value", Map.of("key", key, "value", value));
    }

    private Dataset<Row> newestFirst(String condition, Map<String, Object> arguments) {
        return spark.sql("SELECT ts, message FROM " + table + " WHERE " + condition + " ORDER BY ts DESC", arguments);
    }
}
