package dev.varve.internal.spark.catalyst;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.expressions.LogicalExpressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Converts values and types outside a query, with Spark's own code, so that the results are the same as Spark's. */
public final class Conversions {
    private Conversions() {}

    /** Casts the text as {@code try_cast} does, to Spark's internal form. Empty if it is not a value of the type. */
    public static Optional<Object> tryCast(String text, DataType type, ZoneId zone) {
        return Optional.ofNullable(new Cast(
                        new Literal(UTF8String.fromString(text), DataTypes.StringType),
                        type,
                        Option.apply(zone.getId()),
                        EvalMode.TRY())
                .eval(null));
    }

    public static long micros(Instant time) {
        return DateTimeUtils.instantToMicros(time);
    }

    public static long micros(LocalDateTime time) {
        return DateTimeUtils.localDateTimeToMicros(time);
    }

    public static LocalDateTime localDateTime(long micros) {
        return DateTimeUtils.microsToLocalDateTime(micros);
    }

    public static InternalRow[] internalRows(StructType schema, List<Row> rows) {
        scala.Function1<Object, Object> convert = CatalystTypeConverters.createToCatalystConverter(schema);
        return rows.stream().map(row -> (InternalRow) convert.apply(row)).toArray(InternalRow[]::new);
    }

    /** A query's rows as Spark holds them. Each is valid until the next is taken. */
    public static JavaRDD<InternalRow> internalRows(Dataset<Row> query) {
        return query.queryExecution().toRdd().toJavaRDD();
    }

    /** Replaces {@code CHAR} and {@code VARCHAR} by {@code STRING}, and notes the declared type in the column's metadata. */
    public static StructType charsToStrings(StructType schema) {
        return CharVarcharUtils.replaceCharVarcharWithStringInSchema(schema);
    }

    /** Undoes {@link #charsToStrings}. */
    public static StructType restoreChars(StructType schema) {
        return CharVarcharUtils.getRawSchema(schema);
    }

    /** Decodes the name or the value in a folder name such as {@code city=New%20York}. */
    public static String unescapeFolderName(String text) {
        return ExternalCatalogUtils.unescapePathName(text);
    }

    /** The names given to {@code partitionBy}, which Spark encodes in one of a write's options. */
    public static List<String> partitionColumns(Map<String, String> writeOptions) {
        return decodeColumns(writeOptions.get(DataSourceUtils.PARTITIONING_COLUMNS_KEY()));
    }

    /** The names given to {@code clusterBy}, which Spark 4 encodes in the same way. */
    public static List<String> clusteringColumns(Map<String, String> writeOptions) {
        return decodeColumns(writeOptions.get("__clustering_columns"));
    }

    /** The transform that {@code DataFrameWriter.bucketBy} and {@code sortBy} make together. */
    public static Transform sortedBucket(int buckets, List<NamedReference> columns, List<NamedReference> order) {
        return LogicalExpressions.bucket(
                buckets, columns.toArray(NamedReference[]::new), order.toArray(NamedReference[]::new));
    }

    private static List<String> decodeColumns(@Nullable String encoded) {
        return encoded == null ? List.of() : ScalaCollections.list(DataSourceUtils.decodePartitioningColumns(encoded));
    }
}
