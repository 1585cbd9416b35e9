package dev.varve.internal.spark.catalyst;

import dev.varve.VarveException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;

/**
 * The Spark versions that Varve's jars support. Each jar uses the internals of one Spark line, and on another line it
 * would fail in the middle of a statement.
 */
public final class SparkVersions {
    /** One jar, which supports the releases of one Spark line from {@code firstPatch} on. */
    record Jar(String line, int firstPatch, String artifact) {}

    private static final List<Jar> JARS = List.of(
            new Jar("3.5", 3, "varve-spark-3.5_2.12"),
            new Jar("4.0", 0, "varve-spark-4.0_2.13"),
            new Jar("4.1", 0, "varve-spark-4.1_2.13"),
            new Jar("4.2", 0, "varve-spark-4.2_2.13"),
            new Jar("4.3", 0, "varve-spark-4.3_2.13"));
    private static final Pattern VERSION = Pattern.compile("(\\d+\\.\\d+)\\.(\\d{1,9}).*");
    private static final String THIS_LINE = readThisLine();

    private SparkVersions() {}

    /** Fails unless this jar supports the running Spark. Every entry point calls it first. */
    public static void requireSupported() {
        requireSupported(THIS_LINE, running());
    }

    /** The version of the running Spark, such as {@code 4.1.0}. */
    public static String running() {
        return org.apache.spark.package$.MODULE$.SPARK_VERSION();
    }

    /** Whether this jar is for the given Spark line, such as {@code 4.1}, or for a later one. */
    public static boolean isAtLeast(String line) {
        return position(THIS_LINE) >= position(line);
    }

    public static String runningScala() {
        return scala.util.Properties.versionNumberString();
    }

    static void requireSupported(String line, String sparkVersion) {
        Matcher version = VERSION.matcher(sparkVersion);
        Optional<Jar> serving = JARS.stream()
                .filter(jar -> version.matches()
                        && jar.line().equals(version.group(1))
                        && Integer.parseInt(version.group(2)) >= jar.firstPatch())
                .findFirst();
        if (serving.filter(jar -> jar.line().equals(line)).isEmpty()) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_SPARK",
                    "This Varve jar, for Spark " + line + ", does not serve Spark " + sparkVersion + ".",
                    serving.map(jar -> "Use dev.varve:" + jar.artifact() + ".")
                            .orElseGet(() -> "No jar does. Use "
                                    + JARS.stream()
                                            .map(jar -> jar.artifact() + " on Spark " + jar.line() + "."
                                                    + jar.firstPatch() + " or a later " + jar.line())
                                            .collect(Collectors.joining(", or "))
                                    + "."));
        }
    }

    private static int position(String line) {
        int position = JARS.stream().map(Jar::line).toList().indexOf(line);
        if (position < 0) {
            throw new IllegalArgumentException("No jar is for Spark " + line);
        }
        return position;
    }

    private static String readThisLine() {
        try {
            return IOUtils.resourceToString(
                            "dev/varve/spark-line.txt", StandardCharsets.UTF_8, SparkVersions.class.getClassLoader())
                    .strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
