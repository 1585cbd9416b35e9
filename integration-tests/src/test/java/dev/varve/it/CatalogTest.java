package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogTest extends LakeTest {
    @Test
    void namespacesAreCreatedListedDescribedAndDropped() {
        String inner = namespace + ".nested";
        run(
                "CREATE NAMESPACE lake." + inner + " COMMENT 'note'",
                "ALTER NAMESPACE lake." + inner + " SET PROPERTIES (k = 'v')",
                "CREATE TABLE " + inner + ".x (id INT)",
                "CREATE TABLE t (id INT)");

        assertThat(rows("SHOW NAMESPACES IN lake." + namespace)).containsExactly(inner);
        assertThat(rows("SHOW TABLES")).containsExactly(namespace + ",t,false");
        assertThat(rows("DESCRIBE NAMESPACE EXTENDED lake." + inner)).contains("Comment,note", "Properties,((k,v))");
        assertThatThrownBy(() -> sql("DROP NAMESPACE lake." + inner)).hasMessageContaining("SCHEMA_NOT_EMPTY");
        sql("DROP NAMESPACE lake." + inner + " CASCADE");
        assertThat(folder("nested")).doesNotExist();
    }

    @Test
    void aTableDescribesItselfWellEnoughToBeCreatedAgain() {
        sql(
                "CREATE TABLE t (id BIGINT NOT NULL COMMENT 'key', ts TIMESTAMP) USING varve PARTITIONED BY (days(ts), bucket(8, id))"
                        + " COMMENT 'events' TBLPROPERTIES ('Sort-Order' = ' id , ts ', 'team' = 'ops')");
        String statement = rows("SHOW CREATE TABLE t").get(0);

        assertThat(rows("DESCRIBE t")).contains("id,bigint,key", "Part 0,days(ts),", "Part 1,bucket(8, id),");
        assertThat(rows("SHOW TBLPROPERTIES t"))
                .containsExactly("event-time-column,ts", "sort-order, id , ts ", "team,ops");
        run("DROP TABLE t", statement);
        assertThat(rows("SHOW CREATE TABLE t")).containsExactly(statement);
    }

    @Test
    void tablesAreRenamedTruncatedAndDropped() {
        run("CREATE TABLE old AS SELECT 1 AS id", "ALTER TABLE old RENAME TO t");
        assertThat(rows("SELECT * FROM T")).containsExactly("1");
        assertThatThrownBy(() -> sql("CREATE TABLE T (id INT)")).hasMessageContaining("ALREADY_EXISTS");

        sql("TRUNCATE TABLE t");
        assertThat(rows("SELECT * FROM t")).isEmpty();

        run("DROP TABLE t", "DROP TABLE IF EXISTS t");
        assertThat(folder("t").getParent().toFile().list()).containsExactly("_namespace.json");
    }

    @Test
    void aFailedCreateOrReplaceChangesNothingAndAGoodOneKeepsHistory() {
        String failing = " AS SELECT IF(id = 3, raise_error('bad row'), 'x') AS s FROM range(0, 4, 1, 2)";
        assertThatThrownBy(() -> sql("CREATE TABLE t" + failing)).hasMessageContaining("bad row");
        sql("CREATE TABLE t AS SELECT 1 AS id");
        assertThatThrownBy(() -> sql("REPLACE TABLE t" + failing)).hasMessageContaining("bad row");
        assertThat(rows("SELECT * FROM t")).containsExactly("1");

        sql("CREATE OR REPLACE TABLE t PARTITIONED BY (s) AS SELECT 'x' AS s");

        assertThat(rows("SELECT s FROM t")).containsExactly("x");
        assertThat(rows("SELECT id FROM t VERSION AS OF 0")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"..", "../up", "a b%20+c:d", "é/*", "_x"})
    void noNameLeavesItsFolder(String name) {
        sql("CREATE TABLE `" + name + "` AS SELECT 1 AS id");

        assertThat(rows("SELECT * FROM `" + name + "`")).containsExactly("1");
        assertThat(rows("SHOW TABLES")).containsExactly(namespace + "," + name + ",false");
        assertThat(folder("t").getParent().toFile().list()).hasSize(2);
    }

    @Test
    void aTableNeverSharesAFolder() {
        run("CREATE TABLE t (id INT)", "CREATE TABLE " + namespace + ".group.x (id INT)");

        assertRefused(() -> sql("CREATE TABLE " + namespace + ".t.x (id INT)"), "VARVE_LOCATION_IN_USE", "is a table");
        assertRefused(() -> sql("CREATE TABLE `group` (id INT)"), "VARVE_LOCATION_IN_USE", "already holds x");
    }

    @Test
    void partitionValuesOfAnyTextStayDistinct() {
        expect("SELECT * FROM VALUES (1, ''), (2, NULL), (3, 'NULL'), (4, '../..'), (5, 'a b%20+:/') AS v(id, x)");
        sql("CREATE TABLE t PARTITIONED BY (x) AS SELECT * FROM expected");

        assertThat(about("SELECT partition FROM t.fragments"))
                .containsExactly("x=", "x='NULL'", "x=../..", "x=NULL", "x=a b%20+:/");
        assertSameUnder(List.of("x = ''", "x IS NULL", "x = 'NULL'", "x = '../..'", "x > 'a'"));
    }

    @Test
    void badDefinitionsNameTheThingAndTheRemedy() {
        assertRefused(
                () -> sql("CREATE TABLE t (id INT) TBLPROPERTIES ('compression' = 'rar')"),
                "VARVE_INVALID_VALUE",
                "compression",
                "rar",
                "zstd");
        assertRefused(
                () -> sql("CREATE TABLE t (id INT) TBLPROPERTIES ('event-time-column' = 'ts')"),
                "VARVE_COLUMN_NOT_FOUND",
                "names ts, which is not a top-level column",
                "Use one of: id.");
        assertRefused(
                () -> sql("CREATE TABLE t (id INT) TBLPROPERTIES ('event-time-column' = 'id')"),
                "VARVE_INVALID_PROPERTY",
                "names id",
                "which is not a time",
                "Use a DATE, TIMESTAMP or TIMESTAMP_NTZ column");
        assertRefused(
                () -> sql("CREATE TABLE t (s STRING) PARTITIONED BY (truncate(2, s))"),
                "VARVE_UNSUPPORTED_PARTITIONING",
                "truncate",
                "bucket(n, c)");
        assertRefused(() -> sql("CREATE TABLE t (id INT) USING delta"), "VARVE_UNSUPPORTED_STATEMENT", "USING varve");
        assertThat(folder("t")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"data/readings.csv", "metadata/v1.metadata.json"})
    void aFolderThatOnlyLooksLikeATablesIsNotTakenOver(String file) throws IOException {
        Path unrelated = folder("t").resolve(file);
        Files.createDirectories(unrelated.getParent());
        Files.writeString(unrelated, "theirs");
        assertRefused(() -> sql("CREATE TABLE t (id INT)"), "VARVE_LOCATION_IN_USE", file);
        assertThat(unrelated).hasContent("theirs");
    }
}
