package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** How the sort order is declared and shown on every Spark line. */
class SortOrderTest extends LakeTest {
    @Test
    void theImpliedEventTimeAndSortOrderAreShownAndMayBeRepeated() throws Exception {
        sql("CREATE TABLE t (id INT, `seen, at` TIMESTAMP) PARTITIONED BY (days(`seen, at`))");
        assertThat(rows("SHOW TBLPROPERTIES t"))
                .containsExactly("event-time-column,`seen, at`", "sort-order,`seen, at`");
        sql("ALTER TABLE t RENAME COLUMN `seen, at` TO ts");
        assertThat(rows("SHOW TBLPROPERTIES t ('sort-order')")).containsExactly("sort-order,ts");
        sql("SELECT 1 AS id, now() AS ts")
                .writeTo("t")
                .option("sort-order", "ts")
                .option("event-time-column", "TS")
                .append();
        assertThat(store("t").latest().properties()).containsOnlyKeys("owner");
        sql("ALTER TABLE t SET TBLPROPERTIES ('sort-order' = 'none')");
        assertThat(rows("SHOW TBLPROPERTIES t")).containsExactly("event-time-column,ts", "sort-order,none");
    }

    /** Spark prints a row of stars for any property value that contains {@code token}. */
    @Test
    void showCreateTableLeavesOutWhatItsStatementImplies() {
        sql("CREATE TABLE t (token_time TIMESTAMP) PARTITIONED BY (days(token_time))");
        String statement = rows("SHOW CREATE TABLE t").get(0);
        assertThat(statement).doesNotContain("TBLPROPERTIES");
        run("DROP TABLE t", statement);
        assertThat(rows("SHOW CREATE TABLE t")).containsExactly(statement);

        sql("ALTER TABLE t RENAME COLUMN token_time TO ts");
        call("set_partitioning('t', '')");
        run(rows("SHOW CREATE TABLE t").get(0).replace("CREATE TABLE", "REPLACE TABLE"));
        assertThat(rows("SHOW TBLPROPERTIES t")).containsExactly("event-time-column,ts", "sort-order,ts");
    }

    @Test
    void sortByGivesTheSortOrderAndAJobMayRepeatIt() {
        for (int run = 0; run < 2; run++) {
            sql("SELECT id, -id AS n, 'x' AS p FROM range(0, 3, 1, 1)")
                    .write()
                    .format("varve")
                    .partitionBy("p")
                    .bucketBy(1, "id")
                    .sortBy("n", "id")
                    .mode("append")
                    .saveAsTable("t");
        }
        assertThat(about("SELECT partition, rows, concat_ws(' ', sort_order) FROM t.fragments"))
                .containsExactly("p=x/id_bucket=0,3,n id", "p=x/id_bucket=0,3,n id");

        sql("CREATE TABLE hive (id INT, n INT) CLUSTERED BY (id) SORTED BY (n) INTO 4 BUCKETS");
        assertThat(rows("SHOW TBLPROPERTIES hive")).contains("sort-order,n");
        assertThat(rows("DESCRIBE hive")).contains("Part 0,bucket(4, id),");
        assertRefused(
                () -> sql(
                        "CREATE TABLE other (id INT, n INT) CLUSTERED BY (id) SORTED BY (n) INTO 4 BUCKETS TBLPROPERTIES ('sort-order' = 'id')"),
                "VARVE_INVALID_PROPERTY",
                "given twice");
    }
}
