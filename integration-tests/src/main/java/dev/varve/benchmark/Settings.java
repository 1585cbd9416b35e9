package dev.varve.benchmark;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** The benchmark's command line. */
final class Settings {
    static final String USAGE = """
            integration-tests/benchmark [--suite local] [--rows N] [--seed 1] [--scenarios a,b] [--formats a,b] [--properties k=v,k=v] [--events FILE] [--logs FOLDER] [--keep FOLDER] [--commits 1000]
              --suite      local (10 million rows on the local disk), keys (the same, with upserts), time-series (the same, with dashboard queries), search (3.45 million log lines) or object-store (3 million on an S3 server that is started for the run)
              --scenarios  some of the suite's scenarios, or one of planning and stream, which run alone
              --formats    any of parquet, iceberg, delta, varve
              --properties of Varve's tables, to compare with the defaults, such as page-row-limit=20000
              --events     a file with another query that generates the input, with the same columns
              --logs       for search: the folder with the Nezha data set's log files, which are repeated to reach the rows
              --commits    for planning: daily commits of 1,000 entries; for stream: the commits that share the rows
              --keep       work in FOLDER and leave the generated input there for the next run""";
    private static final Set<String> NAMES = Set.of(
            "--suite",
            "--rows",
            "--seed",
            "--scenarios",
            "--formats",
            "--properties",
            "--events",
            "--logs",
            "--keep",
            "--commits");

    private final Suite suite;
    private final long rows;
    private final long seed;
    private final int commits;
    private final List<String> scenarios;
    private final List<Format> formats;
    private final Map<String, String> properties;
    private final Optional<Path> events;
    private final Optional<Path> logs;
    private final Optional<Path> folder;

    private Settings(Map<String, String> given) {
        suite = Suite.valueOf(constantName(given.getOrDefault("--suite", "local")));
        rows = Long.parseLong(
                given.getOrDefault("--rows", "" + suite.defaultRows).replaceAll("[,_]", ""));
        seed = Long.parseLong(given.getOrDefault("--seed", "1"));
        commits = Integer.parseUnsignedInt(given.getOrDefault("--commits", "1000"));
        scenarios = list(given.getOrDefault("--scenarios", String.join(",", suite.scenarioNames())));
        formats = list(given.getOrDefault("--formats", "parquet,iceberg,delta,varve")).stream()
                .map(name -> Format.valueOf(constantName(name)))
                .toList();
        properties = properties(given.getOrDefault("--properties", ""));
        events = Optional.ofNullable(given.get("--events")).map(Path::of);
        logs = Optional.ofNullable(given.get("--logs")).map(Path::of);
        folder = Optional.ofNullable(given.get("--keep")).map(Path::of);
        if (!plansOnly() && !streamsOnly() && !suite.scenarioNames().containsAll(scenarios)) {
            throw new IllegalArgumentException("The suite has only the scenarios " + suite.scenarioNames() + ".");
        } else if (events.isPresent() && !Files.isRegularFile(events.get())) {
            throw new IllegalArgumentException("There is no file " + events.get() + ".");
        } else if ((suite == Suite.SEARCH) != logs.isPresent()
                || !logs.map(Files::isDirectory).orElse(true)) {
            throw new IllegalArgumentException("The search suite, and no other, needs --logs with a folder.");
        }
    }

    static Settings parse(String[] arguments) {
        Map<String, String> given = new HashMap<>();
        for (int i = 0; i < arguments.length; i += 2) {
            if (i + 1 == arguments.length || !NAMES.contains(arguments[i])) {
                throw new IllegalArgumentException(
                        arguments[i].equals("--help") ? "Usage:" : "Cannot use " + arguments[i] + ".");
            }
            given.put(arguments[i], arguments[i + 1]);
        }
        return new Settings(given);
    }

    Suite suite() {
        return suite;
    }

    long rows() {
        return rows;
    }

    long seed() {
        return seed;
    }

    int commits() {
        return commits;
    }

    List<String> scenarios() {
        return scenarios;
    }

    List<Format> formats() {
        return formats;
    }

    Map<String, String> properties() {
        return properties;
    }

    Optional<Path> logs() {
        return logs;
    }

    Optional<Path> folder() {
        return folder;
    }

    boolean plansOnly() {
        return scenarios.equals(List.of("planning"));
    }

    boolean streamsOnly() {
        return scenarios.equals(List.of("stream"));
    }

    /** The query that generates the input, with placeholders for the number of rows and the seed. */
    String eventsQuery() throws IOException {
        return events.isPresent()
                ? Files.readString(events.get())
                : IOUtils.resourceToString("/dev/varve/benchmark/events.sql", StandardCharsets.UTF_8);
    }

    private static String constantName(String typed) {
        return typed.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    private static List<String> list(String text) {
        return Stream.of(text.split(","))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    private static Map<String, String> properties(String pairs) {
        Map<String, String> properties = new HashMap<>();
        for (String pair : list(pairs)) {
            int equals = pair.indexOf('=');
            if (equals < 0) {
                throw new IllegalArgumentException("The property " + pair + " has no value.");
            }
            properties.put(
                    pair.substring(0, equals).strip(),
                    pair.substring(equals + 1).strip());
        }
        return properties;
    }
}
