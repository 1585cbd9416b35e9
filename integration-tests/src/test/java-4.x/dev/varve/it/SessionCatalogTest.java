package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionCatalogTest extends LakeTest {
    private String name() {
        return "spark_catalog.default." + namespace;
    }

    private String location() {
        return " LOCATION '" + folder("t") + "'";
    }

    @Test
    void anExistingTableIsRegisteredReadWrittenAndLeftInPlace() {
        run(
                "CREATE TABLE t PARTITIONED BY (days(ts), bucket(2, id)) AS SELECT id, timestamp_seconds(id * 50000) AS ts, 0 AS n FROM range(4)",
                "CREATE TABLE " + name() + " USING varve" + location(),
                "INSERT INTO " + name() + " VALUES (4, now(), 0)",
                "UPDATE " + name() + " SET n = 1 WHERE id = 1",
                "DELETE FROM " + name() + " WHERE id = 2",
                "MERGE INTO " + name()
                        + " t USING (SELECT id, now() AS ts, 2 AS n FROM range(4, 6)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
                "ALTER TABLE t ADD COLUMN later INT");
        assertThat(rows("SELECT id, n, later FROM " + name()))
                .containsExactly("0,0,null", "1,1,null", "3,0,null", "4,2,null", "5,2,null");
        sql("DROP TABLE " + name());
        assertThat(rows("SELECT id FROM t")).hasSize(5);
    }

    @Test
    void aTableWithColumnsIsCreatedAtItsLocation() {
        sql("CREATE TABLE " + name() + " (id BIGINT, ts TIMESTAMP, p INT) USING varve PARTITIONED BY (p)" + location()
                + " TBLPROPERTIES ('event-time-column' = 'ts')");
        assertThat(rows("SELECT * FROM " + name())).isEmpty();
        run(
                "INSERT INTO " + name() + " VALUES (1, now(), 1), (2, now(), 2)",
                "INSERT OVERWRITE " + name() + " PARTITION (p = 1) SELECT 3, now()");
        assertThat(rows("SELECT id FROM t")).containsExactly("2", "3");
        assertThat(about("SELECT partition, sort_order[0] FROM t.fragments")).containsExactly("p=1,ts", "p=2,ts");
        sql("DROP TABLE t");
        assertRefused(
                () -> rows("SELECT * FROM " + name()),
                "VARVE_NOT_A_TABLE",
                folder("t").toString());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void changesThatWouldOnlyReachTheMetastoreAreRefused(boolean extension) {
        useExtension(extension);
        run("CREATE TABLE t AS SELECT 1 AS id, 2 AS n", "CREATE TABLE " + name() + " USING varve" + location());

        for (String change : List.of(
                "ADD COLUMN c INT",
                "DROP COLUMN n",
                "RENAME COLUMN n TO m",
                "SET TBLPROPERTIES ('sort-order' = 'id')",
                "UNSET TBLPROPERTIES IF EXISTS ('x')")) {
            assertRefused(
                    () -> sql("alter /* it */ table\n" + name() + " " + change),
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "session catalog");
        }
        assertRefused(
                () -> sql("COMMENT ON TABLE " + name() + " IS 'x'"), "VARVE_UNSUPPORTED_STATEMENT", "session catalog");
        assertRefused(
                () -> sql("CREATE TABLE " + name() + "_2 USING varve" + location()
                        + " TBLPROPERTIES ('sort-order' = 'n')"),
                "VARVE_DEFINITION_MISMATCH",
                "sort-order");
        sql("ALTER TABLE " + name() + " RENAME TO default." + namespace + "_renamed");
        assertThat(rows("SELECT * FROM " + name() + "_renamed")).containsExactly("1,2");
    }

    @Test
    void aQueryCreatesATableAtItsLocation() {
        sql("CREATE TABLE " + name() + " USING varve" + location() + " AS SELECT 1 AS id");
        assertThat(rows("SELECT * FROM t")).containsExactly("1");
    }

    @Test
    void whatTheSessionCatalogCannotHoldIsRefused() {
        assertRefused(
                () -> sql("CREATE TABLE " + name() + " USING varve" + location()),
                "VARVE_NOT_A_TABLE",
                folder("t").toString());
        assertRefused(() -> sql("CREATE TABLE " + name() + " (id INT) USING varve"), "VARVE_NO_PATH", "LOCATION");
        assertRefused(
                () -> sql("CREATE TABLE " + name() + " (ts TIMESTAMP) USING varve PARTITIONED BY (days(ts))"
                        + location()),
                "VARVE_UNSUPPORTED_PARTITIONING",
                "register");
        assertThat(folder("t")).doesNotExist();
    }

    @Test
    void aQueryDoesNotCreateATableOverRowsThatAreThere() {
        sql("CREATE TABLE t AS SELECT 1 AS id");

        assertRefused(
                () -> sql("CREATE TABLE " + name() + " USING varve" + location() + " AS SELECT 2 AS id"),
                "VARVE_TABLE_EXISTS",
                "without AS SELECT");

        assertThat(rows("SELECT * FROM t")).containsExactly("1");
        assertThat(spark.catalog().tableExists(name())).isFalse();
    }

    @Test
    void aReplacementWithoutALocationIsRefusedBeforeSparkDropsTheName() {
        run("CREATE TABLE t AS SELECT 1 AS id", "CREATE TABLE " + name() + " USING varve" + location());

        assertRefused(
                () -> sql("CREATE OR REPLACE TABLE " + name() + " USING varve AS SELECT 2 AS id"),
                "VARVE_NO_PATH",
                "LOCATION");
        assertRefused(
                () -> sql("SELECT 2 AS id")
                        .write()
                        .format("varve")
                        .mode("overwrite")
                        .saveAsTable(name()),
                "VARVE_NO_PATH",
                "LOCATION");
        assertThat(rows("SELECT * FROM " + name())).containsExactly("1");

        sql("CREATE OR REPLACE TABLE " + name() + " USING varve" + location() + " AS SELECT 2 AS id");
        assertThat(rows("SELECT * FROM " + name())).containsExactly("2");
    }

    @Test
    void aMergeInsertsOnlyRowsThatTheNameSelects() {
        run(
                "CREATE TABLE t PARTITIONED BY (days(ts)) AS SELECT 3 AS id, TIMESTAMP '2026-03-03' AS ts",
                "CREATE TABLE " + name() + " USING varve OPTIONS (eventTimeTo '2026-03-03')" + location());
        UnaryOperator<String> merge = row -> "MERGE INTO " + name() + " t USING (VALUES " + row
                + " AS v(id, ts)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

        assertRefused(
                () -> sql(merge.apply("(3, TIMESTAMP '2026-03-03')")),
                "VARVE_ROW_OUTSIDE_SELECTION",
                "ts = 2026-03-03");
        sql(merge.apply("(2, TIMESTAMP '2026-03-02')"));

        assertThat(rows("SELECT id FROM t")).containsExactly("2", "3");
    }
}
