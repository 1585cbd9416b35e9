import dev.varve.it.PublicSurface;
import dev.varve.spark.Procedures;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** Writes the golden files of a release. Its arguments are a checkout of the release, and the folder to fill. */
public class WriteRelease {
    private static final String DAYS = " PARTITIONED BY (days(ts))";
    private static final String WINDOWS = " TBLPROPERTIES ('allow-window' = 'true')";

    private static Path out;
    private static SparkSession spark;

    public static void main(String[] arguments) throws Exception {
        out = Path.of(arguments[1]).toAbsolutePath();
        Files.createDirectories(out.resolve("outside"));
        spark = SparkSession.builder()
                .master("local[1]")
                .config("spark.ui.enabled", "false")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.sql.shuffle.partitions", "3")
                .config("spark.sql.adaptive.enabled", "false")
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.sql.streaming.checkpoint.fileChecksum.enabled", "false")
                .config("spark.sql.extensions", "dev.varve.spark.VarveExtensions")
                .config("spark.sql.catalog.lake", "dev.varve.spark.VarveCatalog")
                .config("spark.sql.catalog.lake.warehouse", out.resolve("lake").toString())
                .config("spark.sql.catalog.mounted", "dev.varve.spark.VarveCatalog")
                .config("spark.sql.catalog.mounted.warehouse", "viewfs://golden/outside/lake")
                .config(
                        "spark.hadoop.fs.viewfs.mounttable.golden.link./outside",
                        out.resolve("outside").toUri().toString())
                .getOrCreate();
        run("CREATE NAMESPACE lake.golden", "USE lake.golden");
        eventsAndTheirStreams();
        editedAndItsFeed();
        rollups();
        export();
        Files.write(out.resolve("surface.txt"), PublicSurface.lines(spark, Path.of(arguments[0])));
        spark.stop();
    }

    /** Two events on each of some days of March 2026. */
    private static String days(int first, int last) {
        return " SELECT id, timestamp_seconds(1772323200 + id * 43200) AS ts, id * id AS v FROM range(%d, %d)"
                .formatted(2 * first - 2, 2 * last);
    }

    /** Later days get lower fragment ids, so that the order by id is not the order by time. */
    private static void eventsAndTheirStreams() throws Exception {
        run("CREATE TABLE events" + DAYS + " AS" + days(3, 3));
        run("INSERT INTO events" + days(2, 2), "INSERT INTO events" + days(1, 1));
        stream("first-batch", slowly().table("events"), 0);
        stream("snapshot", slowly().table("events"), 1);
        stream("snapshot-committed", slowly().table("events"), 1);
        Files.delete(out.resolve("_snapshot-committed/offsets/1"));
        stream("commits", spark.readStream().table("events"), 9);
        start("sink", spark.readStream().table("events")).toTable("copied").awaitTermination();
        Files.delete(out.resolve("_sink/commits/0"));
        run("INSERT INTO events" + days(4, 7));
        stream("commits", slowly().table("events"), 1);
    }

    private static void editedAndItsFeed() throws Exception {
        run("CREATE TABLE edited" + DAYS + " AS" + days(1, 2));
        call("create_tag", Map.of("table", "edited", "tag", "loaded"));
        run("UPDATE edited SET v = -1 WHERE id IN (0, 2)", "DELETE FROM edited WHERE id = 1");
        spark.sql(days(3, 3))
                .coalesce(1)
                .write()
                .parquet(out.resolve("outside/source").toString());
        call("add_files", Map.of("table", "edited", "source_path", "viewfs://golden/outside/source"));
        call("create_branch", Map.of("table", "edited", "branch", "next"));
        run("DELETE FROM golden.edited.branch_next WHERE id = 3");
        stream(
                "changes",
                slowly().option("startingVersion", 0)
                        .table("golden.edited.changes")
                        .drop("_commit_timestamp"),
                3);
    }

    private static void rollups() {
        String lag = "SELECT date(ts), id, v - lag(v) OVER (ORDER BY ts) FROM source";
        rollup(
                "daily",
                WINDOWS,
                "SELECT date(ts), count(*), sum(v) + (SELECT count(*) FROM edited) FROM source GROUP BY 1");
        rollup(
                "tumbling",
                WINDOWS,
                "SELECT date(window.start), count(*), sum(v) FROM source GROUP BY window(ts, '1 day')");
        rollup("lag_in_a_run", WINDOWS, lag);
        rollup("lag_by_day", "", lag);
    }

    private static void rollup(String table, String properties, String query) {
        run("CREATE TABLE " + table + " (day DATE, a BIGINT, b BIGINT) PARTITIONED BY (day)" + properties);
        call(
                "materialize",
                Map.of("table", table, "source", "events", "query", query, "window", "2026-03-01..2026-03-02"));
    }

    private static void export() {
        String table = "mounted.golden.exported";
        run("CREATE TABLE " + table + DAYS + " TBLPROPERTIES ('single-writer' = 'true') AS" + days(1, 2));
        run("UPDATE " + table + " SET v = -1 WHERE id = 0");
        call("export_iceberg", Map.of("table", table, "location", "viewfs://golden/outside/export"));
    }

    private static DataStreamReader slowly() {
        return spark.readStream().option("maxFilesPerTrigger", 1);
    }

    private static DataStreamWriter<Row> start(String name, Dataset<Row> rows) {
        return rows.writeStream()
                .trigger(Trigger.AvailableNow())
                .option("checkpointLocation", out.resolve("_" + name).toString());
    }

    /** Runs a stream until it ends, or fails it after some batches. Notes the rows that it delivered. */
    private static void stream(String name, Dataset<Row> rows, int batches) throws Exception {
        Path notes = out.resolve(name + ".delivered");
        List<String> delivered = new ArrayList<>(Files.exists(notes) ? Files.readAllLines(notes) : List.of());
        AtomicInteger left = new AtomicInteger(batches);
        VoidFunction2<Dataset<Row>, Long> sink = (batch, id) -> {
            if (left.getAndDecrement() == 0) {
                throw new IllegalStateException("Stopped on purpose");
            }
            batch.drop("ts").collectAsList().forEach(row -> delivered.add(row.mkString(",")));
        };
        try {
            start(name, rows).foreachBatch(sink).start().awaitTermination();
        } catch (StreamingQueryException e) {
            if (left.get() >= 0) {
                throw e;
            }
        }
        Files.write(notes, delivered);
    }

    private static void call(String procedure, Map<String, String> arguments) {
        Procedures.call(spark, procedure, arguments);
    }

    private static void run(String... statements) {
        List.of(statements).forEach(spark::sql);
    }
}
