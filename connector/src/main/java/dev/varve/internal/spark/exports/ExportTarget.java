package dev.varve.internal.spark.exports;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.spark.catalyst.SqlText;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.storage.FileSystems;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * Where a table is exported to.
 *
 * @param name a qualified folder, which begins with a URI scheme, or a table's name with its catalog
 */
public record ExportTarget(String name) {
    private static final Pattern FOLDER = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:/");

    public static ExportTarget folder(SparkSession spark, String location) {
        try {
            Path path = new Path(location.strip());
            return new ExportTarget(FileSystems.of(path, SessionInternals.hadoopConf(spark))
                    .makeQualified(path)
                    .toString());
        } catch (IllegalArgumentException e) {
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    "'" + location + "' is not a path: " + e.getMessage() + ".",
                    "Give the export's folder as an absolute path or a URI.",
                    e);
        }
    }

    public static ExportTarget table(SparkSession spark, String text) {
        return new ExportTarget(SqlText.tableName(spark, text).stream()
                .map(part -> part.matches("[A-Za-z_]\\w*") ? part : ColumnReferences.quote(part))
                .collect(Collectors.joining(".")));
    }

    boolean isFolder() {
        return FOLDER.matcher(name).lookingAt();
    }
}
