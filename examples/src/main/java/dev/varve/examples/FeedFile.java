package dev.varve.examples;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Reads one download of the earthquake feed, also after a spreadsheet has saved it again. */
final class FeedFile {
    private static final List<String> REQUIRED = List.of("id", "time", "updated");

    private FeedFile() {}

    /**
     * The file's events. Columns are matched by name in any letter case, and further ones are ignored.
     *
     * @throws IllegalArgumentException if the file lacks a column, or has a row or a value that cannot be read
     */
    static Dataset<Row> read(SparkSession spark, Path file, StructType columns) {
        Dataset<Row> text = text(spark, file, columns);
        // Spark's own parsing would take the magnitude "1,5" for 15, so values are cast, and checked first.
        Column[] faults = Arrays.stream(columns.fields()).map(FeedFile::fault).toArray(Column[]::new);
        for (Row row : text.select(
                        functions.col("id"), functions.coalesce(faults).as("fault"))
                .where("fault IS NOT NULL")
                .takeAsList(1)) {
            throw new IllegalArgumentException(
                    file + ": the event " + Objects.toString(row.get(0), "without an id") + " has " + row.get(1) + ".");
        }
        return text.select(Arrays.stream(columns.fields())
                .map(column -> typed(column).as(column.name()))
                .toArray(Column[]::new));
    }

    private static Dataset<Row> text(SparkSession spark, Path file, StructType columns) {
        try {
            // Spark reads a path as a pattern.
            Dataset<Row> cells = spark.read()
                    .option("header", true)
                    .option("multiLine", true)
                    .option("escape", "\"")
                    .option("ignoreLeadingWhiteSpace", true)
                    .option("ignoreTrailingWhiteSpace", true)
                    .option("mode", "FAILFAST")
                    .csv(file.toAbsolutePath().toString().replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0"));
            List<String> header =
                    Arrays.stream(cells.columns()).map(FeedFile::letters).toList();
            List<String> missing = Arrays.stream(columns.fieldNames())
                    .filter(name -> !header.contains(letters(name)))
                    .toList();
            if (!missing.isEmpty()) {
                throw new IllegalArgumentException(file + " lacks the columns " + String.join(", ", missing)
                        + ". Its first line must name them, separated by commas, but is: " + firstLine(file));
            }
            // Reading every column now makes Spark notice a row that is too short.
            return cells.toDF(IntStream.range(0, header.size())
                            .mapToObj(i -> "c" + i)
                            .toArray(String[]::new))
                    .localCheckpoint()
                    .select(Arrays.stream(columns.fieldNames())
                            .map(name -> functions
                                    .col("c" + header.indexOf(letters(name)))
                                    .as(name))
                            .toArray(Column[]::new))
                    .na()
                    .drop("all");
        } catch (Exception e) {
            // Spark throws checked exceptions that it does not declare.
            throw e instanceof IllegalArgumentException explained
                    ? explained
                    : new IllegalArgumentException(
                            "Cannot read " + file + " as CSV: "
                                    + ExceptionUtils.getRootCause(e).getMessage(),
                            e);
        }
    }

    /** What is wrong with a row's value of this column, or NULL. */
    private static Column fault(StructField column) {
        Column text = functions.col(column.name());
        return functions
                .when(text.isNull(), REQUIRED.contains(column.name()) ? "no " + column.name() : null)
                .when(
                        typed(column).isNull(),
                        functions.format_string(
                                "the " + column.name() + " '%s', which is not a valid "
                                        + column.dataType().sql(),
                                text));
    }

    private static Column typed(StructField column) {
        return functions.expr(
                "try_cast(" + column.name() + " AS " + column.dataType().sql() + ")");
    }

    private static String letters(String name) {
        return name.replaceAll("[^A-Za-z0-9]", "").toLowerCase(Locale.ROOT);
    }

    private static String firstLine(Path file) throws IOException {
        try (BufferedReader lines = Files.newBufferedReader(file, StandardCharsets.ISO_8859_1)) {
            return StringUtils.abbreviate(Objects.toString(lines.readLine(), ""), 300);
        }
    }
}
