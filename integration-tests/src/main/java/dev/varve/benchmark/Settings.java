package dev.varve.benchmark;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** The benchmark's command line. */
record Settings(
        long rows,
        long seed,
        int commits,
        List<String> scenarios,
        List<Format> formats,
        Map<String, String> properties,
        Optional<Path> events,
        Optional<Path> folder) {
    static final String USAGE = """
            integration-tests/benchmark [--rows 10000000] [--seed 1] [--scenarios a,b] [--formats a,b] [--properties k=v,k=v] [--events FILE] [--keep FOLDER] [--commits 1000]
              --scenarios  any of %s
              --formats    any of parquet, iceberg, delta, varve
              --properties of Varve's tables, to compare with the defaults, such as page-row-limit=20000
              --events     a file with another query that generates the input, with the same columns
              --commits    for --scenarios planning, which runs alone: daily commits of 1,000 entries
              --keep       work in FOLDER and leave the generated input there for the next run""".formatted(String.join(", ", Scenarios.NAMES));

    boolean plansOnly() {
        return scenarios.equals(List.of("planning"));
    }

    /** The query that generates the input. It may name <code>${rows}</code> and <code>${seed}</code>. */
    String eventsQuery() throws IOException {
        return events.isPresent()
                ? Files.readString(events.get())
                : IOUtils.resourceToString("/dev/varve/benchmark/events.sql", StandardCharsets.UTF_8);
    }

    static Settings parse(String[] arguments) {
        Map<String, String> given = new HashMap<>(Map.of(
                "--rows",
                "10000000",
                "--seed",
                "1",
                "--scenarios",
                String.join(",", Scenarios.NAMES),
                "--formats",
                "parquet,iceberg,delta,varve",
                "--properties",
                "",
                "--events",
                "",
                "--keep",
                "",
                "--commits",
                "1000"));
        for (int i = 0; i < arguments.length; i += 2) {
            if (i + 1 == arguments.length || given.put(arguments[i], arguments[i + 1]) == null) {
                throw new IllegalArgumentException(
                        arguments[i].equals("--help") ? "Usage:" : "Cannot use " + arguments[i] + ".");
            }
        }
        UnaryOperator<String> value = name -> requireNonNull(given.get(name));
        Settings settings = new Settings(
                Long.parseLong(value.apply("--rows").replaceAll("[,_]", "")),
                Long.parseLong(value.apply("--seed")),
                Integer.parseUnsignedInt(value.apply("--commits")),
                List.of(value.apply("--scenarios").split("\\s*,\\s*")),
                Stream.of(value.apply("--formats").split("\\s*,\\s*"))
                        .map(name -> Format.valueOf(name.toUpperCase(Locale.ROOT)))
                        .toList(),
                properties(value.apply("--properties")),
                optionalPath(value.apply("--events")),
                optionalPath(value.apply("--keep")));
        if (settings.plansOnly()) {
            return settings;
        } else if (!Scenarios.NAMES.containsAll(settings.scenarios)) {
            throw new IllegalArgumentException("There is no such scenario among " + settings.scenarios + ".");
        } else if (settings.events.isPresent() && !Files.isRegularFile(settings.events.get())) {
            throw new IllegalArgumentException("There is no file " + settings.events.get() + ".");
        }
        return settings;
    }

    private static Map<String, String> properties(String pairs) {
        Map<String, String> properties = new HashMap<>();
        for (String pair : pairs.isEmpty() ? List.<String>of() : List.of(pairs.split(","))) {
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

    private static Optional<Path> optionalPath(String text) {
        return text.isEmpty() ? Optional.empty() : Optional.of(Path.of(text));
    }
}
