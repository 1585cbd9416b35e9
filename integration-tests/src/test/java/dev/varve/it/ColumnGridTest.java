package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.spark.catalyst.SparkVersions;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Takes a column of every type, and every metadata column, through every way of reading and changing rows. */
class ColumnGridTest extends StreamTest {
    /**
     * One column of the table.
     *
     * @param declared its type, if the value's own type does not say it
     * @param value an expression of the integer {@code n}
     */
    private record Sample(String name, String declared, String value) {
        static Sample of(String name, String value) {
            return new Sample(name, "", value);
        }
    }

    private static final List<Sample> ON_EVERY_SPARK = List.of(
            Sample.of("a_boolean", "n % 2 = 0"),
            Sample.of("a_byte", "tinyint(n)"),
            Sample.of("a_short", "smallint(-n)"),
            Sample.of("an_int", "int(n * 1000)"),
            Sample.of("a_long", "n * 10000000000"),
            Sample.of("a_float", "float(n / 3)"),
            Sample.of("a_double", "n / 7D"),
            Sample.of("a_small_decimal", "CAST(n / 7 AS DECIMAL(7, 2))"),
            Sample.of("a_long_decimal", "CAST(-n / 7 AS DECIMAL(17, 5))"),
            Sample.of("a_huge_decimal", "CAST(n * 1e20 AS DECIMAL(38, 6))"),
            Sample.of("a_string", "'é' || n"),
            Sample.of("a_binary", "binary(string(n))"),
            Sample.of("a_date", "date_add(DATE '0001-01-01', int(n))"),
            Sample.of("a_timestamp", "timestamp_micros(n * 999999999999 - 5)"),
            Sample.of("a_local_timestamp", "CAST(timestamp_seconds(n) AS TIMESTAMP_NTZ)"),
            Sample.of("some_months", "make_ym_interval(int(n), 1)"),
            Sample.of("some_seconds", "make_dt_interval(int(n), 1, 2, 3.5)"),
            Sample.of("a_void", "NULL"),
            Sample.of("a_struct", "named_struct('a', n, 'b', named_struct('c', string(n)), 'void', NULL)"),
            Sample.of("an_array", "array(array(n, NULL), NULL)"),
            Sample.of("a_map", "map(string(n), array(named_struct('x', n)))"),
            Sample.of("a_point", "point(n)"),
            Sample.of("nested_points", "named_struct('p', point(n), 'list', array(point(-n)))"),
            new Sample("a_char", "CHAR(3)", "lpad(string(n), 3, '0')"),
            new Sample("a_varchar", "VARCHAR(3)", "string(n)"),
            new Sample(
                    "nested_chars",
                    "STRUCT<c: CHAR(3), m: MAP<VARCHAR(3), ARRAY<VARCHAR(3)>>>",
                    "named_struct('c', lpad(string(n), 3, '0'), 'm', map('k', array(string(n))))"));

    private static final List<Sample> ON_SPARK_4 = List.of(
            Sample.of("a_time", timeOrText("1, int(n), 2.5")),
            Sample.of("a_variant", "parse_json('[' || n || ']')"),
            Sample.of("a_collated", "('Ab' || n) COLLATE UTF8_LCASE"),
            Sample.of(
                    "nested_newer",
                    "array(named_struct('v', parse_json(string(n)), 's', string(n) COLLATE UNICODE_CI, 't', "
                            + timeOrText("1, int(n), 0") + "))"));

    private static final List<Sample> SAMPLES = Stream.concat(
                    ON_EVERY_SPARK.stream(), ON_SPARK_4.stream().filter(sample -> TestLine.SPARK_4))
            .sorted(Comparator.comparing(sample -> !sample.declared().isEmpty()))
            .toList();
    private static final List<String> DECLARED = Stream.concat(
                    Stream.of("id", "ts"), SAMPLES.stream().map(Sample::name))
            .toList();
    private static final List<String> METADATA =
            Arrays.stream(MetadataField.values()).map(MetadataField::columnName).toList();
    /** Spark 3.5 offers a stream no metadata columns. */
    private static final List<String> STREAMED_METADATA = TestLine.SPARK_4 ? METADATA : List.of();

    /** Spark 4.0 has no times of day. */
    private static String timeOrText(String parts) {
        return (SparkVersions.isAtLeast("4.1") ? "make_time(" : "concat(") + parts + ")";
    }

    private static String value(Sample sample, String n) {
        return "IF((" + n + " + " + SAMPLES.indexOf(sample) + ") % 5 = 0, NULL, "
                + sample.value().replaceAll("\\bn\\b", "(" + n + ")") + ")";
    }

    private static String each(Function<Sample, String> text, String separator) {
        return SAMPLES.stream().map(text).collect(Collectors.joining(separator));
    }

    /** A row for each id that is given, with the values of {@code n}. */
    private static String generated(String ids, String n) {
        return "SELECT id, timestamp_seconds(id % 2 * 86400) AS ts, "
                + each(sample -> value(sample, "m") + " AS " + sample.name(), ", ") + " FROM (SELECT id, " + n
                + " AS m FROM range(14) WHERE " + ids + ")";
    }

    /** Each cell as text with its column's name, so that a failure shows which one is wrong. */
    private static String[] cells(List<String> more) {
        return Stream.concat(DECLARED.stream(), more.stream())
                .map(name -> "'" + name + "=' || coalesce(string(" + name + "), 'NULL') AS text_" + name)
                .toArray(String[]::new);
    }

    /** In SQL, since Spark hides the metadata columns of a table with a CHAR column from a batch DataFrame. */
    private Dataset<Row> select(List<String> more, String from) {
        return sql("SELECT " + String.join(", ", cells(more)) + " FROM " + from);
    }

    private void create(String table) {
        sql("CREATE TABLE " + table + " PARTITIONED BY (days(ts)) AS SELECT id, ts, "
                + SAMPLES.stream()
                        .filter(sample -> sample.declared().isEmpty())
                        .map(Sample::name)
                        .collect(Collectors.joining(", "))
                + " FROM (" + generated("false", "id") + ")");
        sql("ALTER TABLE " + table + " ADD COLUMNS ("
                + SAMPLES.stream()
                        .filter(sample -> !sample.declared().isEmpty())
                        .map(sample -> sample.name() + " " + sample.declared())
                        .collect(Collectors.joining(", "))
                + ")");
    }

    private void start(boolean extension) {
        useExtension(extension);
        if (TestLine.SPARK_4 && !SparkVersions.isAtLeast("4.1")) {
            // Spark 4.0 takes its own plan for invalid when it inserts into both a CHAR column and a struct with a
            // CHAR.
            spark.conf().set("spark.sql.lightweightPlanChangeValidation", false);
        }
        spark.udf()
                .register(
                        "point",
                        (UDF1<Long, TypesTest.Point>) n -> new TypesTest.Point(n.intValue(), 1),
                        new TypesTest.PointType());
        create("t");
        sql("INSERT INTO t " + generated("id < 12", "id"));
    }

    private void assertHolds(String table, String ids, String n) {
        assertThat(rows(select(List.of(), table))).isEqualTo(rows(select(List.of(), "(" + generated(ids, n) + ")")));
    }

    @Test
    void theSamplesCoverEveryTypeOfTheFormat() {
        start(true);
        Set<Type.Kind> missing = EnumSet.allOf(Type.Kind.class);
        store("t")
                .latest()
                .structure()
                .schema()
                .fields()
                .forEach(field -> missing.remove(field.type().kind()));

        assertThat(missing)
                .isEqualTo(
                        SparkVersions.isAtLeast("4.1")
                                ? Set.of()
                                : TestLine.SPARK_4
                                        ? Set.of(Type.Kind.TIME)
                                        : Set.of(Type.Kind.TIME, Type.Kind.VARIANT));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyColumnPassesThroughAStreamAndItsSink(boolean extension) throws Exception {
        start(extension);
        call("rewrite_data_files(table => 't', force => true, where => 'id = 0')");
        sql("INSERT INTO t " + generated("id = 12", "id"));
        create("named");

        assertThat(drain(stream().table("t").selectExpr(cells(STREAMED_METADATA)), "a"))
                .isEqualTo(rows(select(STREAMED_METADATA, "t")));
        once(stream().load(folder("t").toString()), "b").toTable("named").awaitTermination();
        once(stream().table("named"), "c")
                .format("varve")
                .start(folder("created").toString())
                .awaitTermination();

        assertHolds("created", "id <= 12", "id");
        assertThat(spark.table("created").schema().catalogString())
                .isEqualTo(spark.table("t").schema().catalogString());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyColumnPassesThroughStatementsAndTheChangeFeed(boolean extension) throws Exception {
        start(extension);
        avoidSparksFaultWithChar(extension);
        long loaded = version();
        List<String> statements = List.of(
                "UPDATE t SET " + each(sample -> sample.name() + " = " + value(sample, "id + 1"), ", ")
                        + " WHERE id % 3 = 0",
                "DELETE FROM t WHERE id = 1 AND "
                        + each(
                                sample -> "string(" + sample.name() + ") <=> string(" + value(sample, "id") + ")",
                                " AND "),
                "UPDATE t SET id = 12, ts = timestamp_seconds(0) WHERE id = 11",
                "MERGE INTO t USING (" + generated("id IN (2, 4, 13)", "id + 2") + ") s ON t.id = s.id"
                        + " WHEN MATCHED AND t.id = 2 THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
        List<String> expected = new ArrayList<>();
        Map<String, String> before = byRowId();
        for (String statement : statements) {
            sql(statement);
            Map<String, String> after = byRowId();
            expected.addAll(difference(before, after, version()));
            before = after;
        }
        call("rewrite_data_files(table => 't', force => true)");

        assertHolds(
                "t",
                "id NOT IN (1, 2, 11)",
                "CASE WHEN id = 12 THEN 11 WHEN id IN (4, 13) THEN id + 2 WHEN id % 3 = 0 THEN id + 1 ELSE id END");
        String feed = namespace + ".t.changes";
        String batch = feed + " WHERE _commit_version > " + loaded;
        assertThat(rows(select(withChangeColumns(METADATA), batch))).containsExactlyInAnyOrderElementsOf(expected);
        List<String> streamed = withChangeColumns(STREAMED_METADATA);
        assertThat(drain(
                        stream()
                                .option("startingVersion", loaded + 1)
                                .table(feed)
                                .selectExpr(cells(streamed)),
                        "a"))
                .isEqualTo(rows(select(streamed, batch)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStatementAssignsEveryMetadataColumn(boolean extension) {
        useExtension(extension);
        run("CREATE TABLE t AS SELECT id, '' AS seen FROM range(3)", "INSERT INTO t VALUES (3, '')");
        String all = "concat_ws(' ', "
                + METADATA.stream().map(name -> "string(t." + name + ")").collect(Collectors.joining(", ")) + ")";
        List<String> expected = rows("SELECT id, " + all + " FROM t");

        sql("UPDATE t SET seen = " + all + " WHERE id IN (1, 3)");
        sql("MERGE INTO t USING (SELECT 2 AS id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET seen = " + all
                + " WHEN NOT MATCHED BY SOURCE AND t.id = 0 THEN UPDATE SET seen = " + all);

        assertThat(rows("SELECT * FROM t")).isEqualTo(expected);
    }

    @Test
    void withoutPaddingOnReadADataFrameHasTheMetadataColumnsOfATableWithAChar() {
        run("CREATE TABLE t (c CHAR(2))", "INSERT INTO t VALUES ('a')");
        spark.conf().set("spark.sql.readSideCharPadding", false);

        assertThat(rows(spark.table("t").select("c", "_row_id"))).containsExactly("a ,0");
    }

    @Test
    void theSinkKeepsTheRulesOfCharAndVarchar() throws Exception {
        run(
                "CREATE TABLE t AS SELECT 'a' AS c, array('b') AS v",
                "CREATE TABLE codes (c CHAR(2), v ARRAY<VARCHAR(2)>)");
        once(stream().table("t"), "a").toTable("codes").awaitTermination();
        sql("INSERT INTO t VALUES ('a', array('long'))");
        spark.conf().set("spark.sql.readSideCharPadding", false);

        assertThatThrownBy(() -> once(stream().table("t"), "a").toTable("codes").awaitTermination())
                .hasStackTraceContaining("EXCEED_LIMIT_LENGTH");
        assertThat(rows("SELECT c, v[0] FROM codes")).containsExactly("a ,b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void statementsCompareACharWithPadding(boolean extension) {
        useExtension(extension);
        run("CREATE TABLE t (c CHAR(3), n INT)", "INSERT INTO t VALUES ('a', 0), ('b', 0), ('c', 0), ('d', 0)");
        avoidSparksFaultWithChar(extension);

        run(
                "UPDATE t SET n = 1 WHERE c = 'a'",
                "DELETE FROM t WHERE c IN ('b', 'x')",
                "MERGE INTO t USING (SELECT 1 AS n) s ON t.c = 'c' WHEN MATCHED THEN UPDATE SET c = 'e'");
        assertThat(rows("SELECT * FROM t")).containsExactly("a  ,1", "d  ,0", "e  ,0");
        sql("DELETE FROM t");
        assertThat(rows("SELECT * FROM t")).isEmpty();
    }

    /** Without the extension, Spark cannot plan some deletes from a table with a CHAR column unless this is set. */
    private void avoidSparksFaultWithChar(boolean extension) {
        if (!extension) {
            spark.conf().set("spark.sql.readSideCharPadding", false);
        }
    }

    private static List<String> withChangeColumns(List<String> metadata) {
        return Stream.concat(metadata.stream(), Stream.of("_change_type", "_commit_version"))
                .toList();
    }

    private Map<String, String> byRowId() {
        return select(METADATA, "t").collectAsList().stream()
                .collect(Collectors.toMap(row -> row.<String>getAs("text__row_id"), row -> row.mkString(",")));
    }

    /** The changes that lead from one state of the table to the next. */
    private static List<String> difference(Map<String, String> before, Map<String, String> after, long version) {
        List<String> changes = new ArrayList<>();
        String suffix = ",_commit_version=" + version;
        before.forEach((id, row) -> {
            if (!row.equals(after.get(id))) {
                changes.add(row + ",_change_type=" + (after.containsKey(id) ? "update_preimage" : "delete") + suffix);
            }
        });
        after.forEach((id, row) -> {
            if (!row.equals(before.get(id))) {
                changes.add(row + ",_change_type=" + (before.containsKey(id) ? "update_postimage" : "insert") + suffix);
            }
        });
        return changes;
    }
}
