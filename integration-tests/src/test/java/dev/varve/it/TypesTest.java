package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.spark.catalyst.SparkVersions;
import java.io.Serializable;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TypesTest extends LakeTest {
    /** One expression for each type, of an integer {@code n}. */
    private static final List<String> VALUES = Stream.of(
                    "n % 2 = 0",
                    "tinyint(n % 100)",
                    "smallint(n)",
                    "int(n * 1000)",
                    "n * 10000000000",
                    "float(n / 3)",
                    "n / 7D",
                    "CAST(n / 7 AS DECIMAL(7, 2))",
                    "CAST(-n / 7 AS DECIMAL(17, 5))",
                    "CAST((50 - n) * 1e20 AS DECIMAL(38, 6))",
                    "repeat('é', int(n % 5))",
                    "string(n % 3) COLLATE UTF8_LCASE",
                    "binary(string(n))",
                    "date_add(DATE '0001-01-01', int(n * 3000))",
                    "timestamp_micros(n * 999999999999 - 5)",
                    "CAST(timestamp_seconds(n * 1000) AS TIMESTAMP_NTZ)",
                    "make_time(int(n % 24), 1, 2.5)",
                    "make_ym_interval(int(n), 1)",
                    "make_dt_interval(int(n), 1, 2, 3.5)",
                    "parse_json(concat('{\"a\":[', n, ']}'))",
                    "named_struct('a', nullif(n % 4, 1), 'b', named_struct('c', string(n), 'v', parse_json(string(n))), 'void', NULL)",
                    "transform(slice(sequence(n, n + 9), 1, int(n % 4)), x -> nullif(x % 5, 0))",
                    "map(string(n), array(named_struct('x', n), NULL), 'k', IF(n % 2 = 0, NULL, array()))",
                    "array(array(string(n)), NULL, array())",
                    "array(parse_json(string(n)))",
                    "NULL")
            .map(TypesTest::onThisLine)
            .toList();

    /** Spark 3.5 has no collations or variants, and times of day need Spark 4.1. */
    private static String onThisLine(String value) {
        String usable = SparkVersions.isAtLeast("4.1") ? value : value.replace("make_time", "concat");
        return TestLine.SPARK_4
                ? usable
                : usable.replace(" COLLATE UTF8_LCASE", "").replace("parse_json", "upper");
    }

    private static String value(int column, String n) {
        return "IF((" + n + " + " + column + ") % 6 = 0, NULL, "
                + VALUES.get(column).replaceAll("\\bn\\b", "(" + n + ")") + ")";
    }

    private static String columns(IntFunction<String> each) {
        return IntStream.range(0, VALUES.size()).mapToObj(each).collect(Collectors.joining(", "));
    }

    private static String rowsOf(String n, String where) {
        return "SELECT id, " + columns(i -> value(i, n) + " AS c" + i) + " FROM (SELECT id, "
                + "IF(id % 3 = 0, id + 1, id) AS m FROM range(200)) WHERE " + where;
    }

    private List<String> text(String query) {
        return inOrder(sql("SELECT id, " + columns(i -> "string(c" + i + ")") + " FROM (" + query + ")"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyValueStaysWithItsRowThroughDeletesOverlaysAndMoves(boolean extension) {
        useExtension(extension);
        useTinySplits();
        spark.conf().set("spark.sql.files.maxPartitionBytes", "100000");
        sql("CREATE TABLE t TBLPROPERTIES ('sort-order' = 'id', 'page-row-limit' = '7', 'row-group-size' = '8kb') AS "
                + rowsOf("id", "id % 2 = 0"));
        sql("INSERT INTO t " + rowsOf("id", "id % 2 = 1"));
        assertThat(spark.table("t").schema().asNullable())
                .isEqualTo(sql(rowsOf("id", "true")).schema().asNullable());
        assertThat(text("SELECT * FROM t")).containsExactlyInAnyOrderElementsOf(text(rowsOf("id", "true")));

        sql("DELETE FROM t WHERE id % 7 = 0");
        sql("UPDATE t SET " + columns(i -> "c" + i + " = " + value(i, "id + 1")) + " WHERE id % 3 = 0");
        run("UPDATE t SET id = -id WHERE id % 11 = 0", "UPDATE t SET id = -id WHERE id < 0");

        List<String> expected = text(rowsOf("m", "id % 7 <> 0"));
        assertThat(text("SELECT * FROM t")).containsExactlyInAnyOrderElementsOf(expected);
        spark.read().option("ordered", true).table("t").createOrReplaceTempView("merged");
        assertThat(text("SELECT * FROM merged")).isEqualTo(expected);
        List<String> backwards =
                inOrder(sql("SELECT id, " + columns(i -> "string(c" + i + ")") + " FROM t ORDER BY id DESC"));
        assertThat(IntStream.range(0, expected.size()).mapToObj(i -> backwards.get(backwards.size() - 1 - i)))
                .isEqualTo(expected);
        assertThat(about("SELECT DISTINCT kind FROM t.files")).containsExactly("data", "deletion", "overlay");
    }

    @Test
    void everyTypeSurvivesTheSortOfUncertifiedFragments() {
        sql("CREATE TABLE t AS " + rowsOf("id", "true") + " ORDER BY hash(id)");
        sql("ALTER TABLE t SET TBLPROPERTIES ('sort-order' = 'id')");
        spark.read().option("ordered", true).table("t").createOrReplaceTempView("sorted");

        assertThat(text("SELECT * FROM sorted")).isEqualTo(text(rowsOf("id", "true")));
    }

    @Test
    void sparksOwnParquetReaderGetsTheSameValues() {
        String plain = "SELECT id, "
                + IntStream.range(0, 24)
                        .filter(i -> i != 11 && (i < 17 || i > 20))
                        .mapToObj(i -> "c" + i)
                        .collect(Collectors.joining(", "))
                + " FROM ";
        sql("CREATE TABLE t AS " + plain + "(" + rowsOf("id", "true") + ")");

        Dataset<Row> parquet = spark.read().parquet(folder("t").resolve("data").toString());

        assertThat(rows(parquet.selectExpr("string(struct(*))")))
                .isEqualTo(rows("SELECT string(struct(*)) FROM t"))
                .hasSize(200);
    }

    /** Each column has runs of NULL, stretches of few values, stretches of random ones, and its type's extremes. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void sparksOwnParquetReaderGetsRandomValuesAfterALoadAndACompaction(int seed) {
        List<String> types = List.of(
                "r % 2 = 0",
                "tinyint(shiftright(r, 56))",
                "smallint(shiftright(r, 48))",
                "int(shiftright(r, 32))",
                "r",
                "float(real)",
                "real",
                "CAST(r % 1000000000 AS DECIMAL(9, 0))",
                "CAST(r % 1000000000000000000 AS DECIMAL(18, 0))",
                "CAST(CAST(r AS DECIMAL(19, 0)) * 9999999999999999999 AS DECIMAL(38, 0))",
                "text",
                "unhex(hex(r))",
                "date_from_unix_date(int(r % 700000))",
                "timestamp_micros(r % 60000000000000000)",
                "CAST(timestamp_micros(r % 60000000000000000) AS TIMESTAMP_NTZ)",
                "transform(slice(sequence(1, 12), 1, int(pmod(r, 13))), i -> nullif(shiftright(r, i) % 5, 0))",
                "map(text, named_struct('a', nullif(r % 3, 0), 'b', array(text, NULL)))");
        String random =
                "SELECT id, CASE pmod(hash(id div 300, %1$d), 3) WHEN 0 THEN xxhash64(id, %1$d) WHEN 1 THEN xxhash64(id div 11 %% 4)"
                        + " ELSE array(-9223372036854775808L, 9223372036854775807L, 0, -1, xxhash64(id))[pmod(hash(id), 5)] END AS r FROM range(0, 3000, 1, 1)";
        String derived =
                "SELECT *, array(double('NaN'), -0.0D, double('-Inf'), 4.9E-324D, r / 3D, r / 7e300)[pmod(r, 6)] AS real,"
                        + " substring(concat(hex(r), 'é😀', hex(r)), 1, int(pmod(r, 40))) AS text FROM ("
                        + random.formatted(seed) + ")";
        expect("SELECT id, "
                + IntStream.range(0, types.size())
                        .mapToObj(i -> "IF(pmod(hash(id div %d, %d), 5) = 0, NULL, %s) AS c%d"
                                .formatted(1 + i * i * seed, i, types.get(i), i))
                        .collect(Collectors.joining(", "))
                + " FROM (" + derived + ")");
        sql("CREATE TABLE t TBLPROPERTIES ('sort-order' = 'id', 'page-row-limit' = '" + (seed == 1 ? 130 : 1000)
                + "', 'row-group-size' = '200kb') AS SELECT * FROM expected");

        for (int round = 0; round < 2; round++) {
            spark.read()
                    .parquet(files("true").stream().map(Object::toString).toArray(String[]::new))
                    .createOrReplaceTempView("stored");
            String cells = "SELECT id, "
                    + IntStream.range(0, types.size())
                            .mapToObj(i -> (i == 11 ? "hex(c" : "string(c") + i + ")")
                            .collect(Collectors.joining(", "));
            assertThat(rows(cells + " FROM stored")).isEqualTo(rows(cells + " FROM expected"));
            call("rewrite_data_files(table => 't', force => true)");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"zstd", "snappy", "gzip", "lz4", "none"})
    void aColumnThatOutgrowsItsDictionaryReadsWhole(String compression) {
        String source = "SELECT id, IF(id < 9000, 'same', repeat(md5(string(id)), 4)) AS s FROM range(0, 20000, 1, 1)";
        sql("CREATE TABLE t TBLPROPERTIES ('compression' = '" + compression + "') AS " + source);
        sql("DELETE FROM t WHERE id % 1000 = 1");

        assertSame(
                "SELECT count(*), sum(hash(id, s)) FROM t",
                "SELECT count(*), sum(hash(id, s)) FROM (" + source + ") WHERE id % 1000 <> 1");
    }

    @Test
    void charAndVarcharKeepTheirRules() {
        run(
                "CREATE TABLE t (id INT, c CHAR(3), v VARCHAR(3), n INT NOT NULL)",
                "INSERT INTO t VALUES (1, 'a', 'b', 0)");

        assertThat(Executed.statement(spark, "UPDATE t SET id = 2").scannedColumns())
                .doesNotContain("v", "n");
        assertThat(rows("SELECT * FROM t WHERE c = 'a' AND v = 'b'")).containsExactly("2,a  ,b,0");
        assertThatThrownBy(() -> sql("INSERT INTO t VALUES (1, 'a', 'long', 0)"))
                .hasMessageContaining("EXCEED_LIMIT_LENGTH");
        assertThatThrownBy(() -> sql("UPDATE t SET n = NULL")).hasMessageMatching("(?s).*(NOT_NULL|non-nullable).*");
    }

    @Test
    void aUserDefinedTypeComesBack() {
        StructType schema = new StructType().add("id", "int").add("p", new PointType());
        spark.createDataFrame(List.of(RowFactory.create(1, new Point(2, 3))), schema)
                .write()
                .format("varve")
                .save(folder("t").toString());
        sql("UPDATE t SET id = 5");

        assertThat(sql("SELECT * FROM t").head()).isEqualTo(RowFactory.create(5, new Point(2, 3)));
    }

    @Test
    void aTypeThatParquetLacksIsRefused() {
        Assumptions.assumeTrue(TestLine.SPARK_4, "Spark 3.5 refuses it first");
        assertRefused(
                () -> sql("SELECT make_interval(1, 2, 3, 4) AS i")
                        .write()
                        .format("varve")
                        .save(folder("t").toString()),
                "VARVE_UNSUPPORTED_TYPE",
                "`i`",
                "Cast");
    }

    @org.apache.spark.sql.types.SQLUserDefinedType(udt = PointType.class)
    public record Point(int x, int y) implements Serializable {}

    public static final class PointType extends UserDefinedType<Point> {
        @Override
        public DataType sqlType() {
            return StructType.fromDDL("x INT, y INT");
        }

        @Override
        public Object serialize(Point point) {
            return new GenericInternalRow(new Object[] {point.x(), point.y()});
        }

        @Override
        public Point deserialize(Object row) {
            return new Point(((InternalRow) row).getInt(0), ((InternalRow) row).getInt(1));
        }

        @Override
        public Class<Point> userClass() {
            return Point.class;
        }
    }
}
