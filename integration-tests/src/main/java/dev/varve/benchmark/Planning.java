package dev.varve.benchmark;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;

/** Measures planning on one history in Varve and in Iceberg, checks that both find the same files and prints the ratios. */
final class Planning {
    private static final int TIMED_PLANS = 3;

    private record Scenario(String name, Optional<PlannedTable.Hour> hour) {}

    private Planning() {}

    /** The histories stay in {@code folder}, where a later run with the same arguments finds them. */
    static void run(Path folder, int commits, long seed) {
        PlannedHistory history = new PlannedHistory(commits, seed);
        Path root = folder.toAbsolutePath().resolve("planning-" + commits + "-" + seed);
        Configuration conf = new Configuration();
        Map<Format, PlannedTable> tables = new EnumMap<>(Format.class);
        tables.put(Format.ICEBERG, new PlannedIceberg(root.resolve("iceberg").toString(), conf));
        tables.put(Format.VARVE, new PlannedVarve(root.resolve("varve").toString(), conf));
        for (PlannedTable table : tables.values()) {
            IntStream.range(table.prepare(), commits).forEach(day -> table.append(history.commit(day)));
        }

        List<Scenario> scenarios = List.of(
                new Scenario("one hour of event time", hour(history, PlannedHistory.EVENT_TIME)),
                new Scenario("one hour of insert time", hour(history, PlannedHistory.INSERT_TIME)),
                new Scenario("everything", Optional.empty()));
        // Comparing the answers is also the warm-up.
        scenarios.forEach(scenario -> compare(scenario, tables));
        Report report = new Report(List.copyOf(tables.keySet()));
        for (Scenario scenario : scenarios) {
            Map<Format, Report.Measure> results = new EnumMap<>(Format.class);
            tables.forEach((format, table) -> results.put(format, median(() -> table.plan(scenario.hour()))));
            report.row(scenario.name(), results, false);
        }
    }

    private static Optional<PlannedTable.Hour> hour(PlannedHistory history, int fieldId) {
        return Optional.of(new PlannedTable.Hour(PlannedHistory.COLUMNS.get(fieldId - 1), history.middle()));
    }

    private static void compare(Scenario scenario, Map<Format, PlannedTable> tables) {
        Map<Format, Long> files = new EnumMap<>(Format.class);
        tables.forEach((format, table) -> files.put(format, table.plan(scenario.hour())));
        if (Set.copyOf(files.values()).size() > 1 || files.containsValue(0L)) {
            throw new IllegalStateException(
                    "The files planned for " + scenario.name() + " differ or are none: " + files);
        }
    }

    private static Report.Measure median(Runnable plan) {
        double[] seconds = new double[TIMED_PLANS];
        for (int i = 0; i < seconds.length; i++) {
            // Neither format pays for the other's garbage.
            System.gc();
            long start = System.nanoTime();
            plan.run();
            seconds[i] = (System.nanoTime() - start) / 1e9;
        }
        Arrays.sort(seconds);
        return new Report.Measure(seconds[TIMED_PLANS / 2], 0, 0);
    }
}
