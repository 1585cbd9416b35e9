package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.metadata.Features;
import dev.varve.internal.spark.catalyst.SparkVersions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries and statements on shredded variants. The view {@code expected} holds the same rows in Spark's memory. */
class VariantTest extends LakeTest {
    /** It has a file that is not shredded, a shredded file, and a shredded overlay. It must never be written again. */
    private static final Path GOLDEN = Path.of("src/test/resources/golden/shredded-variants");

    private static final String EVENTS = """
            SELECT id, parse_json(to_json(named_struct('n', id, 'text', 'line ' || id, 'price', CAST(id / 4 AS DECIMAL(8, 2)),
              'code', named_struct('level', IF(id < 190, 'INFO', 'WARN'))))) AS v FROM range(0, 200, 1, 1)""";

    private static final List<String> SCALARS = List.of(
            "null",
            "true",
            "7",
            "3000000000",
            "1.50",
            "2.0",
            "1e2",
            "\"12\"",
            "\"x\"",
            "\"2026-03-01 10:00:00\"",
            "[1, {\"a\": 2}]",
            "{}",
            "{\"a\": \"deep\"}");

    private void createEvents(String properties) {
        sql("CREATE TABLE t TBLPROPERTIES ('page-row-limit' = '10'" + properties + ") AS " + EVENTS);
    }

    private List<String> features() {
        return store("t").latest().readerFeatures();
    }

    private void assertAsExpected(String query) {
        assertThat(rows(query.replace("$t", "t"))).as(query).isEqualTo(rows(query.replace("$t", "expected")));
    }

    private static String randomObject(Random random, int id) {
        Map<String, String> fields = new TreeMap<>(Map.of(
                "a",
                String.valueOf(id),
                "s",
                "\"s" + id / 10 + "\"",
                "d",
                id + ".25",
                "o",
                "{\"a\": " + id % 7 + ", \"r" + id + "\": 1}"));
        fields.replaceAll(
                (key, usual) -> random.nextInt(12) == 0 ? SCALARS.get(random.nextInt(SCALARS.size())) : usual);
        fields.keySet().removeIf(key -> random.nextInt(10) == 0);
        return fields.entrySet().stream()
                .map(field -> '"' + field.getKey() + "\": " + field.getValue())
                .collect(Collectors.joining(", ", "{", "}"));
    }

    @Test
    void shreddedUnshreddedAndOverlaidRowsGiveSparksAnswers() {
        Random random = new Random(Long.getLong("varve.variant.seed", 1));
        List<Row> documents = IntStream.range(0, 300)
                .mapToObj(id -> RowFactory.create(
                        id, id % 41 == 3 ? null : id % 29 == 0 ? SCALARS.get(id / 29) : randomObject(random, id)))
                .toList();
        spark.conf().set("spark.sql.session.timeZone", "Asia/Tokyo");
        spark.createDataFrame(documents, StructType.fromDDL("id INT, json STRING"))
                .selectExpr("id", "parse_json(json) AS v")
                .createOrReplaceTempView("source");
        useTinySplits();
        run(
                "CREATE TABLE t TBLPROPERTIES ('page-row-limit' = '7', 'shred-variants' = 'false') AS SELECT * FROM source WHERE id < 60",
                "ALTER TABLE t UNSET TBLPROPERTIES ('shred-variants')",
                "INSERT INTO t SELECT * FROM source WHERE id >= 60",
                "UPDATE t SET v = parse_json('{\"a\": \"77\", \"s\": 5}') WHERE id % 4 = 1",
                "DELETE FROM t WHERE id % 17 = 2");
        expect(
                "SELECT id, IF(id % 4 = 1, parse_json('{\"a\": \"77\", \"s\": 5}'), v) AS v FROM source WHERE id % 17 <> 2");
        String paths = """
                SELECT id, v IS NULL, try_variant_get(v, '$.a', 'int'), variant_get(v, '$.s', 'string'), try_variant_get(v, '$.d', 'double'),
                  try_cast(variant_get(v, '$.o.a') AS BIGINT), variant_get(v, '$.o'), schema_of_variant(variant_get(v, '$.d')),
                  try_variant_get(v, '$.s', 'timestamp'), try_variant_get(v, '$.a[1].a', 'decimal(5,1)'), try_cast(v AS BOOLEAN),
                  variant_get(variant_get(v, '$.o'), '$.r100', 'int'), try_variant_get(v, '$.o', 'map<string,string>') FROM $t""";
        assertAsExpected(paths);
        assertAsExpected("SELECT id, to_json(v), schema_of_variant(v) FROM $t");
        assertSameUnder(List.of(
                "try_variant_get(v, '$.a', 'int') = 77",
                "NOT try_variant_get(v, '$.a', 'bigint') <=> 100 AND try_variant_get(v, '$.d', 'double') > 280.25",
                "variant_get(v, '$.s', 'string') IN ('s20', '5', 'true') OR id = 3",
                "try_variant_get(v, '$.o.a', 'int') IS NULL"));
        assertAsExpected("""
                SELECT variant_get(b.v, '$.o.a', 'string'), count(*), count_if(b.v IS NULL), sum(try_variant_get(a.v, '$.a', 'int'))
                FROM $t a LEFT JOIN $t b ON try_variant_get(a.v, '$.a', 'int') = b.id + 1 GROUP BY 1""");
        assertAsExpected(
                "SELECT * FROM $t WHERE variant_get(v, '$.s', 'string') > 's1' ORDER BY try_variant_get(v, '$.a', 'int'), id LIMIT 9");
        call("rewrite_data_files(table => 't', force => true)");
        assertAsExpected(paths);
        assertThat(rows(call("verify('t', true)"))).isEmpty();
        useExtension(false);
        assertThat(rows("SELECT count(*) FROM t WHERE try_variant_get(v, '$.a', 'string') = '77'"))
                .containsExactly("71");
    }

    @Test
    void aPathReadsOnlyItsOwnPagesAndSkipsByThem() {
        createEvents("");
        Executed sum = Executed.of(
                sql(
                        "SELECT variant_get(v, '$.code.level', 'string'), sum(variant_get(v, '$.n', 'int')) FROM t GROUP BY 1"));
        assertThat(sum.rows()).containsExactlyInAnyOrder("INFO,17955", "WARN,1945");
        assertThat(sum.metric("pagesRead")).isEqualTo(2 * 20);
        for (String condition : List.of(
                "CAST(variant_get(v, '$.n') AS INT) = 123",
                "variant_get(v, '$.price', 'double') BETWEEN 30.7 AND 30.8")) {
            Executed one = Executed.of(
                    sql("SELECT variant_get(v, '$.text', 'string') FROM t WHERE " + condition + " LIMIT 5"));
            assertThat(one.rows()).containsExactly("line 123");
            assertThat(one.scannedColumns()).doesNotContain("v");
            assertThat(one.metric("pagesRead")).isEqualTo(2);
            assertThat(one.metric("rowsDecoded")).isEqualTo(1);
        }
        if (SparkVersions.isAtLeast("4.1")) {
            assertThat(Executed.of(sql("SELECT v:text::string FROM t WHERE v:n::int = 5"))
                            .metric("pagesRead"))
                    .isEqualTo(2);
        }
        Executed absent = Executed.of(sql("SELECT id FROM t WHERE variant_get(v, '$.absent', 'int') = 1"));
        assertThat(absent.metric("pagesRead")).isZero();
        assertThat(rows(spark.read()
                        .format("varve")
                        .load(WatchedFiles.Far.PREFIX + folder("t"))
                        .where("variant_get(v, '$.code.level', 'string') = 'WARN' AND id = 191")
                        .selectExpr("variant_get(v, '$.text', 'string')")))
                .containsExactly("line 191");
    }

    @Test
    void aCastFailsOnlyWhereSparkEvaluatesIt() {
        sql(
                "CREATE TABLE t AS SELECT id, string(id % 10) AS kind, parse_json('{\"a\": ' || IF(id % 10 = 0, '\"x\"', string(id)) || '}') AS v FROM range(0, 40, 1, 1)");
        String get = "variant_get(v, '$.a', 'int')";
        // Spark 4.3 itself evaluates the cast ahead of these guards.
        Map.of(
                        "SELECT sum(CASE WHEN kind <> '0' THEN " + get + " END) FROM t", 720L,
                        "SELECT count(*) FROM t WHERE " + get + " IS NOT NULL AND id % 10 <> 0", 36L)
                .forEach((query, answer) -> {
                    if (SparkVersions.isAtLeast("4.3")) {
                        SparkSession withoutPaths = otherSession();
                        withoutPaths.conf().set("spark.varve.pushdown.enabled", "false");
                        assertThatThrownBy(() -> withoutPaths.sql(query).collectAsList())
                                .hasMessageContaining("INVALID_VARIANT_CAST");
                        assertThatThrownBy(() -> number(query)).hasMessageContaining("INVALID_VARIANT_CAST");
                    } else {
                        assertThat(number(query)).isEqualTo(answer);
                    }
                });
        assertThat(number("SELECT count(*) FROM t WHERE id % 10 <> 0 AND " + get + " > 30"))
                .isEqualTo(9);
        assertThat(number("SELECT sum(" + get + ") FROM t JOIN range(1, 4) USING (id)"))
                .isEqualTo(6);
        assertThatThrownBy(() -> rows("SELECT id FROM t WHERE " + get + " = 1000"))
                .hasMessageContaining("[INVALID_VARIANT_CAST] The variant value `\"x\"` cannot be cast into `\"INT\"`");
    }

    @Test
    void sparksOwnReaderAndAnImportTakeTheFiles() throws IOException {
        createEvents("");
        expect(EVENTS);
        spark.conf().set("spark.sql.variant.allowReadingShredded", "true");
        String data = folder("_source").toString();
        FileUtils.copyDirectory(folder("t").resolve("data").toFile(), new java.io.File(data));
        TestLine.assertSameRows(spark.read().schema("id BIGINT, v VARIANT").parquet(data), sql("TABLE expected"));
        spark.conf().unset("spark.sql.variant.allowReadingShredded");
        run("CREATE TABLE imported (id BIGINT, v VARIANT)");
        call("add_files('" + namespace + ".imported', '" + data + "')");
        String query =
                "SELECT v, variant_get(v, '$.n', 'int') FROM %s WHERE variant_get(v, '$.code.level', 'string') = 'WARN'";
        assertSame(query.formatted("imported"), query.formatted("expected"));
        assertThat(store("imported").latest().readerFeatures()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t SELECT id + 200, v FROM t",
                "UPDATE t SET v = parse_json('{\"n\": 1}') WHERE id < 30",
                "compaction",
                "fold"
            })
    void theFirstCommitOfAShreddedFileAnnouncesIt(String statement) {
        createEvents(", 'shred-variants' = 'false'");
        if (statement.equals("fold")) {
            sql("UPDATE t SET v = parse_json('{\"n\": 1}') WHERE id < 190");
        }
        sql("ALTER TABLE t SET TBLPROPERTIES ('shred-variants' = 'true')");
        assertThat(features()).isEmpty();
        switch (statement) {
            case "compaction" -> call("rewrite_data_files(table => 't', force => true)");
            case "fold" -> call("rewrite_data_files(table => 't')");
            default -> sql(statement);
        }
        assertThat(features()).containsExactly(Features.SHREDDED_VARIANTS);
    }

    @Test
    void keysTheChangeFeedAndRenamesSeeWholeValues() {
        createEvents(", 'unique-key' = 'id'");
        sql("INSERT INTO t " + EVENTS.replace("'INFO'", "IF(id = 7, 'FATAL', 'INFO')"));
        assertThat(about(
                        "SELECT _change_type, variant_get(v, '$.code') FROM t.changes WHERE id = 7 AND _commit_version = "
                                + version()))
                .containsExactly("update_postimage,{\"level\":\"FATAL\"}", "update_preimage,{\"level\":\"INFO\"}");
        Path overlay = files("kind = 'overlay' AND path LIKE '%.parquet'").get(0);
        assertThat(spark.read().parquet(overlay.toString()).count())
                .as("cells that changed")
                .isEqualTo(1);
        run("ALTER TABLE t RENAME COLUMN v TO body", "ALTER TABLE t ADD COLUMN v VARIANT");
        assertThat(
                        rows(
                                "SELECT id, variant_get(v, '$.n', 'int'), v IS NULL FROM t WHERE variant_get(body, '$.code.level', 'string') = 'FATAL'"))
                .containsExactly("7,null,true");
    }

    @Test
    void theCheckedInTableIsRead() throws IOException {
        FileUtils.copyDirectory(GOLDEN.toFile(), folder("t").toFile());
        assertThat(features()).containsExactly("shredded-variants");
        assertThat(rows("SELECT to_json(v) FROM t WHERE id IN (0, 1, 2, 20)"))
                .containsExactly(
                        "{\"n\":\"two\",\"rare\":[null]}",
                        "{\"n\":-20}",
                        "{\"n\":0}",
                        "{\"n\":1,\"o\":{\"b\":true,\"bytes\":\"QQ==\",\"d\":1.5,\"day\":\"2026-03-01\",\"dec\":1.25,\"f\":2.5,"
                                + "\"local\":\"2026-03-01 10:00:00\",\"s\":\"text\",\"ts\":\"2026-03-01 10:00:00+00:00\"}}");
        assertThat(rows("SELECT id FROM t WHERE try_variant_get(v, '$.n', 'int') IN (0, 3, 21, -22)"))
                .containsExactly("0", "22", "3");
    }
}
