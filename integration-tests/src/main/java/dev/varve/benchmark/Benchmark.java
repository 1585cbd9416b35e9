package dev.varve.benchmark;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/** Runs each scenario on each format in one process, checks that their answers agree and prints the ratios. */
public final class Benchmark {
    private static final int TIMED_READS = 3;

    private final Settings settings;
    private final Path folder;
    private final Storage storage;
    private final SparkSession spark;
    private final Set<String> loaded = new HashSet<>();
    /** The values that the scenarios look for, by their placeholders. */
    private final Map<String, String> needles;

    private final Optional<Redeliveries> redeliveries;

    private Benchmark(Settings settings, Path folder, Storage storage) throws IOException {
        this.settings = settings;
        this.folder = folder;
        this.storage = storage;
        spark = SparkSession.builder()
                .master("local[2]")
                .config(Map.<String, Object>copyOf(storage.settings()))
                .config("spark.ui.enabled", "false")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.sql.shuffle.partitions", "8")
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.sql.parquet.compression.codec", "zstd")
                .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
                .config("spark.sql.legacy.bucketedTableScan.outputOrdering", "true")
                .config("spark.sql.iceberg.planning.preserve-data-grouping", "true")
                .config("spark.sql.warehouse.dir", storage.root() + "/session")
                .config(
                        "spark.sql.extensions",
                        "io.delta.sql.DeltaSparkSessionExtension,"
                                + "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,dev.varve.spark.VarveExtensions")
                .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
                .config("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog")
                .config("spark.sql.catalog.ice.warehouse", storage.root() + "/iceberg")
                .config("spark.sql.catalog.lake", "dev.varve.spark.VarveCatalog")
                .config("spark.sql.catalog.lake.warehouse", storage.root() + "/varve")
                .getOrCreate();
        spark.sql("CREATE DATABASE spark_catalog.bench");
        spark.sql("CREATE DATABASE ice.bench");
        needles = settings.logs().isPresent() ? stageLogs(settings.logs().get()) : stageEvents();
        redeliveries = Optional.of(settings.suite())
                .filter(Suite.KEYS::equals)
                .map(unused -> new Redeliveries(spark, settings.rows(), this::stage));
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Settings settings;
        try {
            settings = Settings.parse(arguments);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + Settings.USAGE);
            System.exit(2);
            return;
        }
        Path folder = settings.folder().isPresent()
                ? settings.folder().get().toAbsolutePath()
                : Files.createTempDirectory("varve-benchmark");
        try {
            if (settings.plansOnly()) {
                Planning.run(folder, settings.commits(), settings.seed());
            } else {
                runScenarios(settings, folder);
            }
        } finally {

            FileUtils.deleteDirectory((settings.folder().isPresent() ? folder.resolve("tables") : folder).toFile());
        }
    }

    private static void runScenarios(Settings settings, Path folder) throws IOException, InterruptedException {
        Path tables = folder.resolve("tables");
        FileUtils.deleteDirectory(tables.toFile());
        Files.createDirectories(tables);
        try (Storage storage = settings.suite() == Suite.OBJECT_STORE || settings.streamsOnly()
                ? Storage.ObjectStore.start(tables)
                : new Storage.LocalDisk(tables)) {
            new Benchmark(settings, folder, storage).run();
        } finally {
            SparkSession.getDefaultSession().foreach(spark -> {
                spark.stop();
                return true;
            });
        }
    }

    private Map<String, String> stageEvents() throws IOException {
        stage(
                "input",
                settings.eventsQuery()
                        .replace("${rows}", "" + settings.rows())
                        .replace("${seed}", "" + settings.seed()));
        stage(
                "corrections",
                "SELECT event_id, 1 - score AS score FROM input WHERE pmod(xxhash64(event_id, 5), 1000) < 9");
        if (settings.scenarios().contains("load-shuffled")) {
            stage(Format.Shape.SHUFFLED.input(), "SELECT * FROM input ORDER BY xxhash64(event_id, 6)");
        }
        stage("arrivals", "SELECT * FROM input ORDER BY event_time DESC LIMIT 100");
        return Map.of(
                "$needle",
                spark.sql("SELECT trace_id FROM input WHERE event_id = " + settings.rows() / 3)
                        .head()
                        .getString(0));
    }

    private Map<String, String> stageLogs(Path logs) throws IOException {
        Dataset<Row> raw =
                spark.read().option("header", true).option("escape", "\"").csv(logs.toString());
        raw.createOrReplaceTempView("raw");
        long copies = Math.max(1, Math.round((double) settings.rows() / raw.count()));
        // The input has whole variants, as parse_json gives them.
        spark.conf().set("spark.sql.variant.writeShredding.enabled", false);
        stage(
                "logs",
                IOUtils.resourceToString("/dev/varve/benchmark/logs.sql", StandardCharsets.UTF_8)
                        .replace("${copies}", "" + copies));
        spark.conf().unset("spark.sql.variant.writeShredding.enabled");
        spark.table("logs").drop("body").createOrReplaceTempView(Format.Shape.LINES.input());
        spark.table("logs").select("ts", "body").createOrReplaceTempView(Format.Shape.JSON.input());
        // Parquet and Delta take this from the session.
        spark.conf().set("parquet.bloom.filter.enabled#trace_id", true);
        // The digest of an answer hashes its map.
        spark.conf().set("spark.sql.legacy.allowHashOnMapType", true);
        Row line = spark.sql(
                        "SELECT trace_id, attrs['span'] FROM logs WHERE contains(message, trace_id) ORDER BY xxhash64(ts, "
                                + settings.seed() + ") LIMIT 1")
                .head();
        return Map.of("$needle", line.getString(0), "$span", line.getString(1));
    }

    private void stage(String view, String sql) {
        String path = folder.resolve(view + "-" + settings.rows() + "-" + settings.seed())
                .toString();
        spark.sql(sql).write().mode(SaveMode.Ignore).parquet(path);
        spark.read().parquet(path).createOrReplaceTempView(view);
    }

    private void run() {
        if (settings.streamsOnly() && storage instanceof Storage.ObjectStore store) {
            new SmallCommits(spark, store.relay(), settings.seed()).run(settings.rows(), settings.commits());
            return;
        }
        Report report = new Report(settings.formats());
        settings.suite().loads().forEach((name, shape) -> {
            if (settings.scenarios().contains(name)) {
                Map<Format, Report.Measure> loads = new EnumMap<>(Format.class);
                settings.formats().forEach(format -> loads.put(format, measure(() -> table(format, shape))));
                report.row(name, loads, true);
            }
        });
        for (Scenario scenario : settings.suite().scenarios()) {
            if (settings.scenarios().contains(scenario.name())) {
                report.row(scenario.name(), run(scenario), scenario.reportsBytes());
            }
        }
        String lines = Format.VARVE.table(Format.Shape.LINES);
        if (loaded.contains(lines)) {
            System.out.println(
                    spark.sql("SELECT printf('%nThe search indexes take %.1f%% of the bytes of the lines in Varve.',"
                                    + " 100 * sum(search_index_bytes) / sum(size_bytes)) FROM " + lines + ".files")
                            .head()
                            .getString(0));
        }
    }

    /**
     * The formats take turns run by run, so that a slow spell of the machine or a better compiled Spark favours none.
     * A read warms up by computing its answer's digest; a write's answer is the digest of the columns that writes change.
     */
    private Map<Format, Report.Measure> run(Scenario scenario) {
        boolean reads = scenario.writes() == 0;
        Map<Format, String> tables = new EnumMap<>(Format.class);
        // The peers keep their best layout, which the appends are measured against.
        settings.formats().stream()
                .filter(scenario::suits)
                .forEach(format -> tables.put(
                        format,
                        table(
                                format,
                                scenario.shape() == Format.Shape.AS_ARRIVED && format != Format.VARVE
                                        ? Format.Shape.BY_TIME
                                        : scenario.shape())));
        BiFunction<String, Integer, Dataset<Row>> statement = (table, round) -> {
            String sql = (table.equals(tables.get(Format.VARVE)) ? scenario.sql() : scenario.peerSql())
                    .replace("$t", table)
                    .replace("$i", "" + round);
            for (Map.Entry<String, String> needle : needles.entrySet()) {
                sql = sql.replace(needle.getKey(), needle.getValue());
            }
            String filled = sql;
            return spark.sql(
                    redeliveries.map(batches -> batches.fillIn(filled, table)).orElse(filled));
        };
        tables.values().forEach(table -> scenario.setUp().forEach(setUp -> spark.sql(setUp.replace("$t", table))));
        if (reads) {
            requireAgreement(scenario, tables, table -> statement.apply(table, 0));
        }

        Map<Format, List<Report.Measure>> runs = new EnumMap<>(Format.class);
        IntStream.range(0, reads ? TIMED_READS : scenario.writes())
                .forEach(round ->
                        tables.forEach((format, table) -> runs.computeIfAbsent(format, unused -> new ArrayList<>())
                                .add(measure(() -> statement
                                        .apply(table, round)
                                        .queryExecution()
                                        .toRdd()
                                        .count()))));
        if (!reads) {
            requireAgreement(scenario, tables, table -> spark.table(table).drop("message", "url", "trace_id", "host"));
        }
        return runs.entrySet().stream().collect(Collectors.toMap(Map.Entry::getKey, each -> median(each.getValue())));
    }

    private static void requireAgreement(
            Scenario scenario, Map<Format, String> tables, Function<String, Dataset<Row>> answer) {
        Map<Format, Row> digests = new EnumMap<>(Format.class);
        tables.forEach((format, table) -> digests.put(format, digest(answer.apply(table))));
        if (digests.values().stream().distinct().count() > 1) {
            throw new IllegalStateException("The formats disagree on " + scenario.name() + ": " + digests);
        }
    }

    private String table(Format format, Format.Shape shape) {
        if (loaded.add(format.table(shape))) {
            format.create(spark, shape, settings.properties());
            format.load(spark, shape);
        }
        return format.table(shape);
    }

    private static Row digest(Dataset<Row> rows) {
        return rows.selectExpr("count(*)", "sum(decimal(xxhash64(*) % 1000000000))")
                .head();
    }

    private static Report.Measure median(List<Report.Measure> runs) {
        int times = runs.size();
        return new Report.Measure(
                runs.stream().mapToDouble(Report.Measure::seconds).sorted().toArray()[times / 2],
                runs.stream().mapToLong(Report.Measure::bytes).sorted().toArray()[times / 2],
                runs.stream().mapToLong(Report.Measure::requests).sorted().toArray()[times / 2]);
    }

    private Report.Measure measure(Runnable action) {
        long bytesBefore = storage.bytesStored();
        long requestsBefore = storage.requests();
        // No format pays for the garbage of the one before it.
        System.gc();
        long start = System.nanoTime();
        action.run();
        double seconds = (System.nanoTime() - start) / 1e9;
        return new Report.Measure(seconds, storage.bytesStored() - bytesBefore, storage.requests() - requestsBefore);
    }
}
