package dev.varve.examples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs an example in a temporary warehouse: on its own, or under {@code spark-submit} with that one's master. */
public final class Examples {
    private Examples() {}

    public static void main(String[] arguments) throws IOException {
        boolean logs = arguments.length > 0 && arguments[0].equals("logs");
        List<String> files = Arrays.stream(arguments).skip(logs ? 2 : 1).toList();
        if (arguments.length > 0 && (!(logs || arguments[0].equals("earthquakes")) || files.isEmpty())) {
            fail("Usage: examples/run [earthquakes FILE... | logs TEXT FILE... | logs KEY=VALUE FILE...]");
        }
        files.stream()
                .filter(file -> !Files.isRegularFile(Path.of(file)))
                .findFirst()
                .ifPresent(file -> fail("There is no file " + file + ". Give the paths of "
                        + (logs ? "log files." : "USGS feed files in CSV, oldest first.")));
        Path warehouse = Files.createTempDirectory("varve-example");
        SparkSession spark = SparkSession.builder()
                .master(System.getProperty("spark.master", "local[*]"))
                .config("spark.ui.enabled", "false")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.sql.shuffle.partitions", "4")
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.sql.extensions", "dev.varve.spark.VarveExtensions")
                .config("spark.sql.catalog.lake", "dev.varve.spark.VarveCatalog")
                .config("spark.sql.catalog.lake.warehouse", warehouse.toString())
                .getOrCreate();
        try {
            if (files.isEmpty()) {
                new Tour(spark).run();
            } else if (logs) {
                searchLogs(spark, arguments[1], files);
            } else {
                Earthquakes quakes = new Earthquakes(spark, "lake.usgs.earthquakes");
                System.out.println(Earthquakes.Figures.HEADER);
                files.forEach(file -> System.out.println(quakes.merge(Path.of(file))));
            }
        } catch (IllegalArgumentException badFile) {
            System.err.println(badFile.getMessage());
            System.exit(1);
        } finally {
            spark.stop();
            FileUtils.deleteDirectory(warehouse.toFile());
        }
    }

    private static void searchLogs(SparkSession spark, String sought, List<String> files) {
        LogSearch logs = new LogSearch(spark, "lake.ops.logs");
        logs.load(files);
        String[] keyAndValue = sought.split("=", 2);
        Dataset<Row> found = sought.matches("\\w+=\\S+")
                ? logs.withAttribute(keyAndValue[0], keyAndValue[1])
                : logs.containing(sought);
        System.out.println(found.count() + " of " + spark.table("lake.ops.logs").count() + " lines match.");
        found.show(10, 160);
    }

    private static void fail(String message) {
        System.err.println(message);
        System.exit(2);
    }
}
