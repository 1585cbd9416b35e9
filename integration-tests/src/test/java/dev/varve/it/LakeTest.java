package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.SparkVersions;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.storage.TableStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a fresh session and a namespace of its own, in which its main table is {@code t}. */
abstract class LakeTest {
    /** Pages, row groups and batches so small that a few hundred rows cross every boundary. */
    static final String TINY = "'page-row-limit' = '7', 'row-group-size' = '1kb'";

    static final String WAREHOUSE_KEY = "spark.sql.catalog.lake.warehouse";

    private static final AtomicInteger NAMESPACES = new AtomicInteger();

    final String namespace = "db" + NAMESPACES.incrementAndGet();
    SparkSession spark;

    @BeforeEach
    void startSession() throws IOException {
        WatchedFiles.install(Sparks.PLAIN.sparkContext().hadoopConfiguration());
        useExtension(true);
    }

    void useExtension(boolean on) {
        spark = parentSession(on).newSession();
        storage().forEach(spark.conf()::set);
        SparkSession.setActiveSession(spark);
        sql("CREATE NAMESPACE IF NOT EXISTS " + catalog() + "." + namespace);
        sql("USE " + catalog() + "." + namespace);
    }

    SparkSession parentSession(boolean extension) {
        return extension ? Sparks.EXTENDED : Sparks.PLAIN;
    }

    String catalog() {
        return "lake";
    }

    /** The settings that say where tables are kept. */
    Map<String, String> storage() {
        return Map.of(WAREHOUSE_KEY, Sparks.WAREHOUSE.toString());
    }

    /** Another session on the same tables. */
    SparkSession otherSession() {
        SparkSession other = spark.newSession();
        storage().forEach(other.conf()::set);
        other.sql("USE " + catalog() + "." + namespace);
        return other;
    }

    void useTinySplits() {
        spark.conf().set("spark.sql.files.maxPartitionBytes", "6000");
        spark.conf().set("spark.sql.files.openCostInBytes", "100");
        spark.conf().set("spark.sql.parquet.columnarReaderBatchSize", "11");
    }

    Dataset<Row> sql(String statement) {
        return spark.sql(statement);
    }

    /** Calls a procedure, given as {@code name(arguments)}. The text {@code 't'} stands for the table's full name. */
    Dataset<Row> call(String procedure) {
        return TestLine.call(spark, catalog(), procedure.replace("'t'", "'" + namespace + ".t'"));
    }

    void run(String... statements) {
        Arrays.stream(statements).forEach(this::sql);
    }

    /** Rows in the order returned, each as its cells joined by commas. */
    static List<String> inOrder(Dataset<Row> rows) {
        return rows.collectAsList().stream().map(row -> row.mkString(",")).toList();
    }

    static List<String> rows(Dataset<Row> rows) {
        return inOrder(rows).stream().sorted().toList();
    }

    List<String> rows(String query) {
        return rows(sql(query));
    }

    long number(String query) {
        return ((Number) sql(query).collectAsList().get(0).get(0)).longValue();
    }

    Path folder(String table) {
        return Sparks.WAREHOUSE.resolve(namespace).resolve(table);
    }

    TableStore store(String table) {
        return Sessions.store(spark, storage().get(WAREHOUSE_KEY) + "/" + namespace + "/" + table, Map.of());
    }

    long version() {
        return store("t").latest().version();
    }

    /** The files that {@code t.files} lists under a condition. */
    List<Path> files(String condition) {
        return rows("SELECT path FROM " + namespace + ".t.files WHERE " + condition).stream()
                .map(path -> Path.of(path.substring("file:".length())))
                .toList();
    }

    /** A query on a system table, with {@code t.} standing for the table's full name. */
    List<String> about(String query) {
        return rows(query.replace(" t.", " " + namespace + ".t."));
    }

    /** Checks that {@code t} and the view {@code expected} pass the same ids under each condition, in one job. */
    void assertSameUnder(List<String> conditions) {
        Function<String, List<String>> passing = table -> rows(IntStream.range(0, conditions.size())
                .mapToObj(i -> "SELECT " + i + " AS test, id FROM " + table + " WHERE " + conditions.get(i))
                .collect(Collectors.joining(" UNION ALL ")));
        List<String> actual = passing.apply("t");
        List<String> expected = passing.apply("expected");
        for (int i = 0; i < conditions.size(); i++) {
            String prefix = i + ",";
            assertThat(actual.stream().filter(row -> row.startsWith(prefix)).toList())
                    .as(conditions.get(i))
                    .isEqualTo(expected.stream()
                            .filter(row -> row.startsWith(prefix))
                            .toList());
        }
    }

    /** Defines the view {@code expected} as rows that Spark holds in memory. */
    void expect(String query) {
        spark.createDataFrame(sql(query).collectAsList(), sql(query).schema()).createOrReplaceTempView("expected");
    }

    static void assertRefused(
            org.assertj.core.api.ThrowableAssert.ThrowingCallable call, String code, String... phrases) {
        Throwable thrown = org.assertj.core.api.Assertions.catchThrowable(call);
        assertThat(thrown).as("a failure with " + code).isNotNull();
        VarveException refusal = Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .flatMap(cause -> cause instanceof VarveException ours ? Stream.of(ours) : Stream.empty())
                .findFirst()
                .orElseThrow(() -> new AssertionError("Not a VarveException", thrown));
        assertThat(refusal.code()).as(refusal.getMessage()).isEqualTo(code);
        Stream.of(phrases).forEach(phrase -> assertThat(refusal).hasMessageContaining(phrase));
    }

    /** Checks that two queries give the same rows, in any order. */
    void assertSame(String actual, String expected) {
        TestLine.assertSameRows(sql(actual), sql(expected));
    }

    /** More of a select list, for Spark 3.5 and 4.0, which fill no column that a write leaves out. */
    static String spelledOut(String nulls) {
        return SparkVersions.isAtLeast("4.1") ? "" : ", " + nulls;
    }
}
