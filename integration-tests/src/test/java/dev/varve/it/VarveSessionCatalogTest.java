package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.spark.catalyst.SparkVersions;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

class VarveSessionCatalogTest extends CatalogSuite {
    @Override
    SparkSession parentSession(boolean extension) {
        return extension ? Sparks.WithHive.EXTENDED : Sparks.WithHive.PLAIN;
    }

    @Override
    String catalog() {
        return "spark_catalog";
    }

    @Override
    Map<String, String> storage() {
        return Map.of("spark.sql.catalog.spark_catalog", "dev.varve.spark.VarveSessionCatalog");
    }

    @Test
    void otherTablesViewsAndFunctionsArePassedOn() {
        run(
                "CREATE TABLE t USING varve AS SELECT 1 AS id",
                "CREATE TABLE plain (id INT, n INT DEFAULT 5, p INT) USING parquet PARTITIONED BY (p)",
                "INSERT INTO plain (id, p) VALUES (1, 2)",
                "ALTER TABLE plain RENAME TO other",
                "ALTER TABLE other SET TBLPROPERTIES ('k' = 'v')",
                "CREATE VIEW joined AS SELECT t.id, n FROM t JOIN other USING (id)",
                "CREATE FUNCTION total AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDAFSum'");

        assertThat(rows("TABLE joined")).containsExactly("1,5");
        assertThat(rows("SHOW PARTITIONS other")).containsExactly("p=2");
        assertThat(rows("SHOW USER FUNCTIONS")).containsExactly(full("total"));
        assertThat(tables()).containsExactly("joined", "other", "t");
        assertThat(spark.catalog().listTables().count()).isEqualTo(3);
        assertRefused(
                () -> sql("CREATE OR REPLACE TABLE other (id INT) USING varve"), "VARVE_NAME_IN_USE", "another format");
        run("DROP VIEW joined", "DROP TABLE other");
        assertThat(tables()).containsExactly("t");
    }

    @Test
    void groupingByAPartitionTransformIsPlannedAsInAVarveCatalog() {
        run("CREATE TABLE t USING varve PARTITIONED BY (bucket(2, id))" + EVENTS);

        Dataset<Row> grouped = sql("SELECT id, count(*) FROM t GROUP BY id");

        assertThat(rows(grouped)).containsExactly("0,1", "1,1", "2,1", "3,1");
        assertThat(grouped.queryExecution().executedPlan().toString()).doesNotContain("Exchange");
    }

    @Test
    void aConstraintOnAnotherFormatIsRefused() {
        String declared = SparkVersions.isAtLeast("4.1")
                ? "(id INT CHECK (id > 0)) USING varve"
                : "(id INT) USING varve TBLPROPERTIES ('check-constraint.positive' = 'id > 0')";
        sql("CREATE TABLE t " + declared);
        sql("CREATE TABLE other USING parquet AS SELECT 1 AS id");

        assertRefused(() -> sql("INSERT INTO t VALUES (0)"), "VARVE_CHECK_CONSTRAINT_VIOLATION");
        assertRefused(
                () -> sql("CREATE OR REPLACE TABLE other " + declared.replace("varve", "noop")),
                "VARVE_INVALID_CONSTRAINT",
                "only Varve");
        assertThat(rows("TABLE other")).containsExactly("1");
    }

    @Test
    void saveAsTableTurnsATableOfAnotherFormatIntoAVarveTable() {
        sql("CREATE TABLE t USING parquet AS SELECT 1L AS id");
        spark.range(2, 3).write().format("varve").mode("overwrite").saveAsTable("t");
        run("INSERT INTO t VALUES (3)", "ALTER TABLE t RENAME TO u", "UPDATE u SET id = 4 WHERE id = 3");

        assertThat(rows("TABLE u")).containsExactly("2", "4");
        assertThat(about("SELECT count(*) FROM " + namespace + ".u.snapshots")).containsExactly("3");
    }

    @Test
    void likeMakesAVarveTableOrIsRefusedAndTheDefaultFormatMayBeVarve() {
        spark.conf().set("spark.sql.sources.default", "varve");
        // Otherwise Spark 3.5 makes a Hive table of a statement without USING.
        spark.conf().set("spark.sql.legacy.createHiveTableByDefault", false);
        run("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
        assertThat(about("SELECT count(*) FROM t.snapshots")).containsExactly("2");
        spark.conf().set("spark.sql.sources.default", "parquet");

        if (SparkVersions.isAtLeast("4.2")) {
            run("CREATE TABLE u LIKE t", "INSERT INTO u VALUES (1)", "DELETE FROM u WHERE id = 1");
            assertThat(tables()).containsExactly("t", "u");
        } else {
            assertRefused(() -> sql("CREATE TABLE u LIKE t"), "VARVE_UNSUPPORTED_STATEMENT", "SHOW CREATE TABLE");
            assertRefused(() -> sql("CREATE TABLE u LIKE t USING parquet"), "VARVE_UNSUPPORTED_STATEMENT");
            assertThat(tables()).containsExactly("t");
        }
    }
}
