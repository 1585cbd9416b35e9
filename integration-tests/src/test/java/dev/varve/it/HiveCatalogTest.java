package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

class HiveCatalogTest extends HiveCatalogSuite {
    @Test
    void whatTheMetastoreCannotHoldIsRefused() {
        run("CREATE TABLE t (id INT)", "CREATE NAMESPACE lake." + namespace + "_2");

        assertRefused(() -> sql("CREATE TABLE `a b` (id INT)"), "VARVE_INVALID_NAME", "a b");
        assertRefused(
                () -> sql("CREATE NAMESPACE lake." + namespace + ".inner"), "VARVE_INVALID_NAME", "only databases");
        assertRefused(() -> sql("CREATE TABLE lake.absent.t (id INT)"), "VARVE_INVALID_NAME", "no database absent");
        assertRefused(
                () -> sql("ALTER TABLE t RENAME TO " + namespace + "_2.t"),
                "VARVE_UNSUPPORTED_STATEMENT",
                "another database");
    }

    @Test
    void aDatabaseIsNotDroppedOverATableThatLeftIt() {
        sql("CREATE TABLE t AS SELECT 1 AS id");
        Path folder = location("t");
        call("unregister_table('t')");

        assertRefused(
                () -> sql("DROP NAMESPACE lake." + namespace + " CASCADE"), "VARVE_LOCATION_IN_USE", folder.toString());

        assertThat(rowsAt(folder)).containsExactly("1");
    }

    @Test
    void sparksBuiltInCatalogSharesTheNames() {
        Assumptions.assumeTrue(TestLine.SPARK_4, "Before Spark 4, the built-in catalog cannot read a V2 format");
        run("CREATE TABLE t AS SELECT 1 AS id", "INSERT INTO " + inSession("t") + " VALUES (2)");
        call("create_branch('t', 'next')");
        run(
                "CREATE TABLE " + inSession("draft") + " USING varve OPTIONS (branch 'next') LOCATION '" + location("t")
                        + "'",
                "INSERT INTO draft VALUES (3)");

        assertThat(rows("TABLE " + inSession("t"))).containsExactly("1", "2");
        assertThat(rows("TABLE draft")).containsExactly("1", "2", "3");
        assertThat(rows(spark.read().format("varve").load(full("draft")))).containsExactly("1", "2", "3");
        assertRefused(() -> call("maintain('" + namespace + ".draft')"), "VARVE_UNSUPPORTED_STATEMENT", "[branch]");
        sql("DROP TABLE draft");
        assertThat(rows("TABLE t")).containsExactly("1", "2");
    }
}
