package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.spark.catalyst.SparkVersions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each filter must pass the same rows as it does when Spark applies it to rows in memory. */
class FilterHazardsTest extends LakeTest {
    private static List<String> everyTest(List<String> constants) {
        List<String> tests = new ArrayList<>(List.of("x IS NULL", "x IS NOT NULL"));
        for (String c : constants) {
            Stream.of("x = ", "x < ", "x <= ", "x > ", "x >= ", "x <=> ", "NOT x <=> ", "x <> ")
                    .forEach(test -> tests.add(test + c));
        }
        String a = constants.get(0);
        String b = constants.get(constants.size() - 1);
        tests.addAll(List.of(
                "x IN (" + a + ", " + b + ", NULL)",
                "x NOT IN (" + a + ", " + b + ")",
                "x NOT IN (" + a + ", NULL)",
                "NOT (x NOT IN (" + a + ", NULL) AND id > 3)",
                "NOT (x < " + b + " OR id = 2)",
                "x > " + a + " OR id % 5 = 0"));
        return tests;
    }

    static Stream<Arguments> columns() {
        String longText = "repeat('a', 46) || ";
        return Stream.of(
                Arguments.of("DOUBLE", List.of("'NaN'", "'-0.0'", "'0.0'", "5.5", "'-Infinity'"), ""),
                Arguments.of("FLOAT", List.of("'-0.0'", "0.1", "'NaN'"), "PARTITIONED BY (x)"),
                Arguments.of("TINYINT", List.of("-128", "1", "127"), "PARTITIONED BY (bucket(2, x))"),
                Arguments.of("BOOLEAN", List.of("true", "false"), ""),
                Arguments.of("DECIMAL(30, 2)", List.of("-1e20", "0.01", "1e25"), "PARTITIONED BY (bucket(3, x))"),
                Arguments.of(
                        "STRING",
                        List.of("''", "'\uFFFD'", "'😀'", longText + "'😀z'", "repeat('a', 62) || '😀z'"),
                        ""),
                Arguments.of("STRING COLLATE UTF8_LCASE", List.of("'a'", "'B'", "'A'"), ""),
                Arguments.of("BINARY", List.of("X'00'", "X'80'", "unhex(repeat('FF', 70))"), ""),
                Arguments.of("TIME", List.of("'00:00:01'", "'12:00:00.5'"), ""),
                Arguments.of("INTERVAL DAY", List.of("INTERVAL -1 DAY", "INTERVAL 3 DAY"), ""));
    }

    @ParameterizedTest
    @MethodSource("columns")
    void everyOperatorAgreesWithSparkBeforeAndAfterOverlays(String type, List<String> values, String partitioning) {
        Assumptions.assumeTrue(
                type.equals("TIME") ? SparkVersions.isAtLeast("4.1") : TestLine.SPARK_4 || !type.contains("COLLATE"),
                "This Spark has no such type");
        spark.conf().set("spark.sql.codegen.wholeStage", "false");
        List<String> constants = values.stream()
                .map(value -> "CAST(" + value + " AS " + type + ")")
                .toList();
        UnaryOperator<String> pick = n ->
                "array(" + String.join(", ", constants) + ", NULL)[int(" + n + ") % " + (constants.size() + 1) + "]";
        String bloom = type.equals("BOOLEAN") || type.contains("COLLATE") ? "" : ", 'bloom-filter-columns' = 'x'";
        expect("SELECT id, " + pick.apply("id / 20") + " AS x FROM range(0, 130, 1, 1)");
        sql("CREATE TABLE t " + partitioning + " TBLPROPERTIES ('page-row-limit' = '7', 'row-group-size' = '1kb'"
                + bloom + ") AS SELECT * FROM expected");
        String summary = "SELECT count(*), count(x), lower(string(min(x))), lower(string(max(x))) FROM ";
        assertSameUnder(everyTest(constants));
        assertThat(rows(summary + "t").toString().replace("-0.0", "0.0"))
                .isEqualTo(rows(summary + "expected").toString().replace("-0.0", "0.0"));

        sql("UPDATE t SET x = " + pick.apply("id") + " WHERE id % 9 = 0");
        expect("SELECT id, IF(id % 9 = 0, " + pick.apply("id") + ", x) AS x FROM expected");
        assertSameUnder(everyTest(constants.subList(0, 2)));
    }

    @Test
    void textSearchesAgreeWithSpark() {
        expect("SELECT id, elt(int(id / 10) + 1, '', 'ab', 'abc', 'b😀', NULL, 'a%') AS x FROM range(0, 60, 1, 1)");
        sql("CREATE TABLE t TBLPROPERTIES (" + TINY + ") AS SELECT * FROM expected");

        assertSameUnder(List.of(
                "x LIKE 'ab%'",
                "x NOT LIKE 'ab%'",
                "x LIKE '%😀'",
                "x LIKE '%b%'",
                "NOT contains(x, 'c')",
                "startswith(x, '')",
                "startswith(x, 'a%')"));
    }

    @Test
    void anOverlayMovesAValueIntoAndOutOfEveryIndexesRange() {
        run(
                "CREATE TABLE t TBLPROPERTIES (" + TINY
                        + ", 'bloom-filter-columns' = 'x') AS SELECT id, id AS x, id DIV 500 AS d FROM range(0, 1000, 1, 1)",
                "UPDATE t SET x = 5000, d = 9 WHERE id = 10",
                "UPDATE t SET x = NULL WHERE id = 900");

        assertThat(
                        rows(
                                "SELECT id FROM t WHERE x = 5000 UNION ALL SELECT id FROM t WHERE x > 1000 UNION ALL SELECT id FROM t WHERE d = 9"))
                .containsExactly("10", "10", "10");
        assertThat(rows("SELECT id FROM t WHERE x = 10 OR x = 900")).isEmpty();
        assertThat(rows("SELECT id FROM t WHERE x IS NULL")).containsExactly("900");
    }

    @Test
    void aCollatedColumnGivesNoOrder() {
        Assumptions.assumeTrue(TestLine.SPARK_4, "Spark 3.5 has no such type");
        assertRefused(
                () -> sql("CREATE TABLE t (x STRING COLLATE UTF8_LCASE) TBLPROPERTIES ('sort-order' = 'x')"),
                "VARVE_INVALID_PROPERTY",
                "names x, which is of type STRING COLLATE UTF8_LCASE");
    }

    @Test
    void aDeleteTakesOnlyTheRowsWhereItsConditionIsTrue() {
        run("CREATE TABLE t AS SELECT id, nullif(id, 1) AS x FROM range(0, 3, 1, 1)", "DELETE FROM t WHERE x >= 0");

        assertThat(rows("SELECT id FROM t")).containsExactly("1");
    }

    @Test
    void rowsOlderThanAColumnAreNullInIt() {
        run(
                "CREATE TABLE t AS SELECT id, IF(id = 0, NULL, named_struct('a', array(id))) AS s FROM range(0, 3, 1, 1)",
                "ALTER TABLE t ADD COLUMNS (c INT, s.b STRING)");

        assertThat(rows("SELECT id FROM t WHERE c IS NULL AND s.b IS NULL")).hasSize(3);
        assertThat(rows("SELECT c FROM t")).containsExactly("null", "null", "null");
        assertThat(rows("SELECT id FROM t WHERE c = 1 OR s.b = 'x'")).isEmpty();
        assertThat(rows("SELECT s.b, s IS NULL FROM t")).containsExactly("null,false", "null,false", "null,true");
        sql("ALTER TABLE t DROP COLUMN s.a");
        assertThat(rows("SELECT s FROM t")).containsExactly("[null]", "[null]", "null");
    }

    @Test
    void summariesComeFromManifestsOnlyWhileThoseAreExact() {
        sql("CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id AS x, id % 2 AS p FROM range(100)");
        String summary = "SELECT count(*), min(x), max(x) FROM t";
        assertThat(WatchedFiles.calls(() -> {
                    assertThat(rows(summary)).containsExactly("100,0,99");
                    assertThat(rows(summary + " WHERE p = 7")).containsExactly("0,null,null");
                    assertThat(rows(summary + " GROUP BY p")).containsExactly("50,0,98", "50,1,99");
                }))
                .noneMatch(call -> call.contains("/data/"));

        run("DELETE FROM t WHERE id = 99", "UPDATE t SET x = 50 WHERE id = 0");

        assertThat(rows(summary)).containsExactly("99,1,98");
        assertThat(rows("SELECT x FROM t LIMIT 99")).hasSize(99);
        assertThat(inOrder(sql("SELECT x FROM t ORDER BY x DESC LIMIT 2"))).containsExactly("98", "97");
        assertThat(inOrder(sql("SELECT x FROM t ORDER BY x LIMIT 2"))).containsExactly("1", "2");
    }

    @Test
    void aSelectiveFilterDecodesOtherColumnsOnlyForItsRowsAndAnotherBacksOff() {
        sql("CREATE TABLE t AS SELECT id, pmod(hash(id), 1000) AS x, md5(string(id)) AS s FROM range(0, 20000, 1, 1)");

        Executed rare = Executed.of(sql("SELECT * FROM t WHERE x = 7"));

        assertThat(rare.metric("rowsDecoded")).isEqualTo(rare.rows().size()).isPositive();
        assertThat(Executed.of(sql("SELECT * FROM t WHERE x > 100")).metric("rowsDecoded"))
                .isEqualTo(20000);
    }

    @Test
    void bloomFiltersAndDictionariesRuleOutRowGroups() {
        sql(
                "CREATE TABLE t TBLPROPERTIES ('bloom-filter-columns' = 's') AS SELECT md5(string(id)) AS s, IF(id % 2 = 0, 'a', 'z') AS d FROM range(0, 2000, 1, 1)");

        assertThat(Executed.of(sql("SELECT s FROM t WHERE s = md5('absent')")).metric("pagesRead"))
                .isZero();
        assertThat(Executed.of(sql("SELECT d FROM t WHERE d = 'm'")).metric("pagesRead"))
                .isZero();
        assertThat(rows("SELECT d FROM t WHERE s = md5('7')")).containsExactly("z");
    }
}
