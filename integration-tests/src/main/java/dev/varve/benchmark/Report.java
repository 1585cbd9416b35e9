package dev.varve.benchmark;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Prints results as the rows of a Markdown table. */
final class Report {
    /** The median of a scenario's runs. */
    record Measure(double seconds, long bytes, long requests) {}

    private final List<Format> formats;

    Report(List<Format> formats) {
        this.formats = formats;
        System.out.println("| Scenario | "
                + formats.stream()
                        .map(format -> format.name().charAt(0)
                                + format.name().substring(1).toLowerCase(Locale.ROOT) + " | ")
                        .collect(Collectors.joining())
                + "Best peer ÷ Varve |");
        System.out.println("|---".repeat(formats.size() + 2) + "|");
    }

    void row(String scenario, Map<Format, Measure> results, boolean withBytes) {
        StringBuilder line = new StringBuilder("| " + scenario + " | ");
        for (Format format : formats) {
            Measure measure = results.get(format);
            line.append(
                            measure == null
                                    ? ""
                                    : figure(measure.seconds()) + " s"
                                            + (withBytes ? ", " + figure(measure.bytes() / 1e6) + " MB" : "")
                                            + (measure.requests() > 0 ? ", " + measure.requests() + " requests" : ""))
                    .append(" | ");
        }
        Measure ours = results.get(Format.VARVE);
        List<Measure> peers = results.entrySet().stream()
                .filter(result -> result.getKey() != Format.VARVE)
                .map(Map.Entry::getValue)
                .toList();
        if (ours != null && !peers.isEmpty()) {
            double time = peers.stream().mapToDouble(Measure::seconds).min().orElseThrow() / ours.seconds();
            double bytes = peers.stream().mapToDouble(Measure::bytes).min().orElseThrow() / ours.bytes();
            line.append(figure(time) + "×" + (withBytes ? ", " + figure(bytes) + "× bytes" : "") + " |");
        }
        System.out.println(line);
    }

    /** Three significant digits, or the whole number if it has more. */
    private static String figure(double value) {
        return String.format(Locale.ROOT, value < 100 ? "%.3g" : "%,.0f", value);
    }
}
