package dev.varve.examples;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Keeps a table of earthquakes up to date from downloads of the U.S. Geological Survey's 30-day feed. Downloads overlap,
 * so each brings new events, late ones, revisions and withdrawals.
 */
public final class Earthquakes {
    private static final String COLUMNS = """
            time TIMESTAMP, latitude DOUBLE, longitude DOUBLE, depth DOUBLE, mag DECIMAL(9, 6), magType STRING, nst INT,
            gap DOUBLE, dmin DOUBLE, rms DOUBLE, net STRING, id STRING, updated TIMESTAMP, place STRING, type STRING,
            horizontalError DOUBLE, depthError DOUBLE, magError DOUBLE, magNst INT, status STRING, locationSource STRING,
            magSource STRING""";

    /** What one download changed, and what the table then holds. Every figure is read back from the table. */
    public record Figures(String file, List<Long> counts, BigDecimal magnitudes, long days) {
        static final String HEADER =
                "file              inserted      late   revised   retimed   deleted      rows  reviewed    sum(mag)  days";

        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%-16s%s%,12.2f%6d",
                    file,
                    counts.stream()
                            .map(count -> String.format(Locale.ROOT, "%,10d", count))
                            .collect(Collectors.joining()),
                    magnitudes,
                    days);
        }
    }

    private final SparkSession spark;
    private final String table;

    /** Creates the table. */
    public Earthquakes(SparkSession spark, String table) {
        this.spark = spark;
        this.table = table;
        spark.sql("CREATE TABLE " + table + " (" + COLUMNS + ") USING varve PARTITIONED BY (days(time))");
    }

    /** Applies one download with one {@code MERGE}. */
    public Figures merge(Path file) {
        Dataset<Row> feed = FeedFile.read(spark, file, StructType.fromDDL(COLUMNS));
        feed.createOrReplaceTempView("feed");
        Row first = feed.selectExpr("unix_micros(min(time))").head();
        spark.table(table).select("id", "time", "updated").localCheckpoint().createOrReplaceTempView("earlier");
        spark.sql("""
                MERGE INTO %s t USING feed f ON t.id = f.id
                WHEN MATCHED AND f.updated > t.updated THEN UPDATE SET *
                WHEN NOT MATCHED THEN INSERT *
                WHEN NOT MATCHED BY SOURCE AND t.time >= timestamp_micros(%d) THEN DELETE""".formatted(table, first.isNullAt(0) ? Long.MAX_VALUE : first.getLong(0)));
        return figures(file.getFileName().toString());
    }

    private Figures figures(String file) {
        Row row = spark.sql("""
                SELECT count_if(e.id IS NULL), count_if(e.id IS NULL AND t.time < newest), count_if(t.updated > e.updated),
                       count_if(t.time <> e.time), count_if(t.id IS NULL), count(t.id), count_if(t.status = 'reviewed'),
                       coalesce(sum(t.mag), 0), count(DISTINCT unix_micros(t.time) DIV 86400000000)
                FROM %s t FULL JOIN earlier e ON t.id = e.id CROSS JOIN (SELECT max(time) AS newest FROM earlier)""".formatted(table)).head();
        return new Figures(
                file,
                IntStream.range(0, 7).mapToObj(row::getLong).toList(),
                row.getDecimal(7).setScale(2, RoundingMode.HALF_UP),
                row.getLong(8));
    }
}
