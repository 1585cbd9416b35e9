package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.examples.LogSearch;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

class SearchTest extends MaintenanceTestBase {
    private static final String PROPERTIES =
            "'search-columns' = 'message, attrs, tags, s.note', 'page-row-limit' = '10'";

    /** Only row 57 has a needle, so an index leaves the ten rows of its block. */
    private static final String ROWS = """
            SELECT id, IF(id = 57, 'Disk FULL on node_7', 'request ' || md5(string(id)) || ' ended') AS message,
              map('span', 's' || id, IF(id = 57, 'retry', 'zone'), 'a') AS attrs, array('x', IF(id = 57, 'slow', NULL)) AS tags,
              named_struct('n', id, 'note', IF(id = 57, 'call back', 'none')) AS s FROM range(0, 200, 1, 1)""";

    private void create() {
        sql("CREATE TABLE t TBLPROPERTIES (" + PROPERTIES + ") AS " + ROWS);
    }

    private void assertOneBlockIsRead(List<String> conditions) {
        Executed run = Executed.of(sql(conditions.stream()
                .map(condition -> "SELECT id FROM t WHERE " + condition)
                .collect(Collectors.joining(" UNION ALL "))));
        assertThat(run.rows()).hasSize(conditions.size()).containsOnly("57");
        for (int i = 0; i < conditions.size(); i++) {
            assertThat(run.scans().get(i).longMetric("rowsSkippedBySearchIndex").value())
                    .as(conditions.get(i))
                    .isGreaterThan(0);
            assertThat(run.scans().get(i).longMetric("rowsDecoded").value())
                    .as(conditions.get(i))
                    .isLessThanOrEqualTo(10);
        }
    }

    @Test
    void theIndexServesEveryShapeOfCondition() {
        create();
        assertOneBlockIsRead(List.of(
                "message LIKE '%FULL%node_7'",
                "message LIKE '%ode!_7%' ESCAPE '!'",
                "message ILIKE '%disk%full%'",
                "message LIKE ANY ('%F_LL%', '%a_b%sent')",
                "message RLIKE '(?i)(disk|tape) +full'",
                "upper(message) RLIKE 'NODE.\\\\d'",
                "attrs['span'] = 's57'",
                "try_element_at(attrs, 'span') IN ('s57', 'none')",
                "attrs['retry'] IS NOT NULL",
                "map_contains_key(attrs, 'retry')",
                "array_contains(tags, 'slow')",
                "s.note LIKE 'c_ll%' OR id = -1",
                "(attrs['span'] = 's57' OR contains(message, 'absent')) AND id % 2 = 1"));
        useExtension(false);
        assertOneBlockIsRead(List.of(
                "contains(message, 'isk FU')",
                "endswith(message, 'e_7')",
                "lower(message) = 'disk full on node_7'",
                "upper(message) IN ('DISK FULL ON NODE_7', 'X')",
                "startswith(lower(message), 'disk') OR id = -1",
                "message ILIKE '%full%'"));
    }

    @Test
    void theIndexServesPathsOfAVariantThroughCasts() {
        assumeTrue(TestLine.SPARK_4);
        sql("""
                CREATE TABLE t TBLPROPERTIES ('search-columns' = 'v', 'page-row-limit' = '10') AS
                SELECT id, parse_json(printf('{"a": {"s": "s%d", "n": %d}, "l": [0, "e%d"], "b": %s, "m": %s}', id, id, id, string(id = 57),
                  CASE id WHEN 5 THEN '"7"' WHEN 25 THEN '7.5' WHEN 45 THEN '7' WHEN 65 THEN 'true' WHEN 85 THEN '[7]' ELSE 'null' END)) AS v
                FROM range(0, 200, 1, 1)""");
        Executed run = Executed.of(sql("SELECT id FROM t WHERE try_variant_get(v, '$.m', 'string') = '7'"));
        assertThat(run.rows()).containsExactlyInAnyOrder("5", "45");
        assertThat(run.metric("searchIndexSegmentsRead")).isEqualTo(1);
        assertOneBlockIsRead(List.of(
                "variant_get(v, '$.l[1]', 'string') = 'e57'", "variant_get(v, '$.l[1]')::string IN ('e57', 'x')"));
        expect("SELECT * FROM t");
        assertSameUnder(List.of(
                "variant_get(v, '$.a.s', 'string') = 's57'",
                "variant_get(variant_get(v, '$.a'), '$[\"n\"]', 'int') = 57",
                "variant_get(v, '$.a.n', 'string') = '57'",
                "variant_get(v, '$.a.n', 'double') = 57",
                "variant_get(v, '$.b', 'boolean')",
                "try_variant_get(v, '$.m', 'int') IN (7, 1)",
                "try_variant_get(v, '$.m', 'boolean') = true",
                "try_variant_get(v, '$.m', 'string') IN ('[7]', 'true', '7.5')",
                "variant_get(v, '$.a.s', 'string collate utf8_lcase') = 'S57'"));
    }

    @Test
    void rowLevelStatementsUseTheIndexAndLaterQueriesSeeTheirCells() {
        create();
        assertThat(Executed.statement(spark, "UPDATE t SET message = 'mended' WHERE attrs['span'] = 's3'")
                        .metric("rowsSkippedBySearchIndex"))
                .isEqualTo(190);
        assertThat(Executed.statement(spark, "DELETE FROM t WHERE message RLIKE 'FULL|panic'")
                        .metric("rowsSkippedBySearchIndex"))
                .isEqualTo(189);
        assertThat(rows("SELECT id FROM t WHERE message ILIKE '%MEND%' OR message LIKE '%FULL%'"))
                .containsExactly("3");
        sql("UPDATE t SET message = IF(id = 58, 'backfilled', 'other ' || id)");
        assertThat(Executed.of(sql("SELECT id FROM t WHERE message LIKE '%fill%'"))
                        .metric("rowsSkippedBySearchIndex"))
                .isEqualTo(190);
    }

    @Test
    void maintainIndexesOldAndImportedFragmentsAndExplainSaysSo() {
        sql("CREATE TABLE t TBLPROPERTIES ('page-row-limit' = '10', 'target-fragment-size' = '1 MB') AS " + ROWS
                + " WHERE id < 100");
        sql(ROWS + " WHERE id >= 100").write().parquet(folder("_source").toString());
        call("add_files('t', '" + folder("_source") + "')");
        String query = "SELECT id FROM t WHERE message LIKE '%F_LL%'";
        assertThat(explain(query)).doesNotContain("search index");
        sql("ALTER TABLE t SET TBLPROPERTIES (" + PROPERTIES + ")");
        assertThat(explain(query)).contains("search index of message in 0 of 2 fragments");
        assertThat(about("SELECT max(search_index_bytes) FROM t.files")).containsExactly("0");
        List<String> before = everything();

        call("maintain('t')");
        assertThat(explain(query)).contains("search index of message in 1 of 1 fragments");
        assertThat(explain("SELECT id FROM t WHERE message NOT LIKE '%x%'")).contains("search index not used");
        assertThat(about("SELECT search_index_bytes BETWEEN 1000 AND size_bytes FROM t.files"))
                .containsExactly("true");
        assertThat(everything()).isEqualTo(before);
        assertOneBlockIsRead(List.of("message LIKE '%F_LL%'"));
        assertThat(rows(call("maintain('t')").where("action = 'rewrite_data_files'")))
                .isEmpty();
    }

    private String explain(String query) {
        return sql(query).queryExecution().executedPlan().collectLeaves().head().verboseStringWithOperatorId();
    }

    @Test
    void aDamagedIndexFailsTheQueriesThatUseItAndVerifyFindsIt() throws IOException {
        create();
        Path file = files("true").get(0);
        byte[] bytes = Files.readAllBytes(file);
        bytes[(int) fragments().get(0).fragment().files().data().get(0).footer().offset() - 1] ^= 1;
        Files.write(file, bytes);
        assertThat(rows(call("verify('t')").select("kind"))).containsExactly("corrupt_file");
        assertRefused(() -> rows("SELECT id FROM t WHERE s.note LIKE '%call%'"), "VARVE_CORRUPT_FILE", "checksum");
        assertThat(number("SELECT count(*) FROM t WHERE id % 2 = 0")).isEqualTo(100);
        call("rewrite_data_files('t', force => true)");
        assertThat(rows("SELECT id FROM t WHERE s.note LIKE '%call%'")).containsExactly("57");
    }

    @Test
    void purgeErasesValuesFromIndexes() {
        create();
        run("DELETE FROM t WHERE id = 57", "UPDATE t SET attrs = map() WHERE id = 3");
        String query = "SELECT id FROM t WHERE message LIKE '%FULL%' OR attrs['span'] = 's3'";
        assertThat(Executed.of(sql(query)).metric("rowsSkippedBySearchIndex")).isEqualTo(180);
        call("purge('t')");
        assertThat(Executed.of(sql(query)).metric("rowsSkippedBySearchIndex")).isEqualTo(199);
    }

    @Test
    void thePropertiesFollowRenamesAndRefuseWhatCannotBeIndexed() {
        sql("CREATE TABLE t (id INT, c CHAR(2), l ARRAY<STRUCT<x: STRING>>, s STRUCT<`a,b`: STRING, n: INT>)"
                + " TBLPROPERTIES ('search-columns' = 'S.`a,b`', 'bloom-filter-columns' = 's.n')");
        run("ALTER TABLE t RENAME COLUMN s TO `r.q`", "ALTER TABLE t RENAME COLUMN `r.q`.n TO m");
        assertThat(store().latest().definition().properties())
                .containsAllEntriesOf(Map.of("search-columns", "`r.q`.`a,b`", "bloom-filter-columns", "`r.q`.m"));
        assertRefused(() -> sql("ALTER TABLE t DROP COLUMN `r.q`"), "VARVE_INVALID_SCHEMA_CHANGE", "search index");
        assertRefused(() -> sql("ALTER TABLE t DROP COLUMN `r.q`.m"), "VARVE_INVALID_SCHEMA_CHANGE", "bloom filter");
        for (String columns : List.of("id", "c", "l", "l.element.x", "`r.q`")) {
            assertRefused(
                    () -> sql("ALTER TABLE t SET TBLPROPERTIES ('search-columns' = '" + columns + "')"),
                    "VARVE_INVALID_PROPERTY",
                    "'search-columns' names");
        }
        assertRefused(
                () -> sql("ALTER TABLE t SET TBLPROPERTIES ('search-columns' = '`r.q`.x')"),
                "VARVE_COLUMN_NOT_FOUND",
                "`a,b`");
    }

    /** The first page is damaged, so a query fails unless the bloom filter spares it the read. */
    @Test
    void aBloomFilterOnAStructMemberRulesOutItsPages() throws IOException {
        sql("CREATE TABLE t TBLPROPERTIES ('bloom-filter-columns' = 's.key') AS"
                + " SELECT named_struct('key', md5(string(id))) AS s FROM range(0, 2000, 1, 1)");
        String present = "SELECT * FROM t WHERE s.key = md5('77')";
        assertThat(rows(present)).hasSize(1);
        Path file = files("true").get(0);
        byte[] bytes = Files.readAllBytes(file);
        bytes[1000] ^= 1;
        Files.write(file, bytes);
        assertThat(rows("SELECT * FROM t WHERE s.key = '8'")).isEmpty();
        assertRefused(() -> rows(present), "VARVE_CORRUPT_FILE");
    }

    @Test
    void theGoldenIndexIsStillUnderstood() throws IOException {
        FileUtils.copyDirectory(
                new File("src/test/resources/golden/search-index"), folder("t").toFile());
        assertOneBlockIsRead(List.of(
                "message LIKE '%FULL%'",
                "attrs['span'] = 's57'", "array_contains(tags, 'slow')", "s.note RLIKE 'back'"));
        assertThat(rows("SELECT id FROM t WHERE contains(message, md5('12'))")).containsExactly("12");
        assertSound();
    }

    @Test
    void theExampleLoadsRawLines() throws IOException {
        Path file = Files.createDirectories(folder("_raw")).resolve("app.log");
        Files.writeString(
                file,
                "2026-03-01T10:00:00Z level=warn user=7 user=8 50% of 'disk' used\n\tat Main.run\n2026-03-02 09:00:00 user=8 ok\n",
                StandardCharsets.UTF_8);
        LogSearch logs = new LogSearch(spark, "t");
        logs.load(List.of(file.toString()));
        assertThat(rows(logs.containing("% OF 'Disk'").select("ts"))).containsExactly("2026-03-01T10:00:00Z");
        assertThat(rows(logs.containing("main.RUN").select("ts"))).containsExactly("null");
        assertThat(rows(logs.withAttribute("user", "8").select("ts"))).containsExactly("2026-03-02T09:00:00Z");
    }

    @Test
    void realLogsGiveTheCountsOfTheirText() throws Exception {
        spark.read()
                .option("header", true)
                .option("escape", "\"")
                .csv(TestData.folder("telemetry").resolve("logs").toString())
                .select("PodName", "Log")
                .writeTo("t")
                .tableProperty("search-columns", "Log")
                .create();
        Executed trace = Executed.of(sql("SELECT PodName FROM t WHERE Log LIKE '%1df126e0c8d0e60a0a98223f9e1bb42f%'"));
        Executed word = Executed.of(sql("SELECT PodName FROM t WHERE Log RLIKE r'\\bHttpServerErrorException\\b'"));
        assertThat(trace.rows()).hasSize(98);
        assertThat(word.rows()).hasSize(45);
        assertThat(List.of(trace, word)).allMatch(run -> run.metric("rowsSkippedBySearchIndex") > 150_000);
        assertThat(
                        rows(
                                "SELECT count(*), count_if(Log LIKE '%1df126e0c8d0e60a0a98223f9e1bb42f%') FROM t WHERE Log LIKE '%6e0c8d0e60a0%'"))
                .containsExactly("98,98");
        assertThat(number("SELECT count(*) FROM t")).isEqualTo(172_722);
    }
}
