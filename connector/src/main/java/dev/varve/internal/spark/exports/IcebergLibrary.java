package dev.varve.internal.spark.exports;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.SparkVersions;
import java.util.List;

/**
 * Checks for Iceberg's runtime jar, which is optional. Call {@link #require} before using any class that mentions an
 * Iceberg type, so that the rest of Varve works without the jar.
 */
public final class IcebergLibrary {
    private static final String VERSION = "1.12.0";
    private static final List<String> SPARK_LINES = List.of("3.5", "4.0", "4.1");
    private static final String NEWEST_LINE = "4.1";

    private IcebergLibrary() {}

    /** Fails, giving the coordinates to add, unless Varve's own classes can see Iceberg's. */
    public static void require() {
        try {
            Class.forName("org.apache.iceberg.TableMetadata", false, IcebergLibrary.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw VarveException.of(
                    "VARVE_ICEBERG_MISSING",
                    "Importing from Iceberg and exporting to it need Iceberg's library, which is not on the class path"
                            + " that Varve was loaded from.",
                    remedy(),
                    e);
        }
    }

    private static String remedy() {
        String line = firstTwoParts(SparkVersions.running());
        boolean built = SPARK_LINES.contains(line);
        String add =
                "Add it the way you add Varve, for example with --packages org.apache.iceberg:iceberg-spark-runtime-"
                        + (built ? line : NEWEST_LINE) + "_" + firstTwoParts(SparkVersions.runningScala()) + ":"
                        + VERSION + ".";
        return built
                ? add
                : add + " Iceberg " + VERSION + " has no runtime for Spark " + line
                        + "; that one serves for tables named by their location.";
    }

    private static String firstTwoParts(String version) {
        return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
    }
}
