package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterByTest extends StreamTest {
    private static final String ROWS = "SELECT id, -id AS `a, b`, named_struct('x', 1) AS s FROM range(0, 3, 1, 1)";

    private List<String> certified(String table) {
        return rows("SELECT concat_ws('|', sort_order) FROM " + namespace + "." + table + ".fragments");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void clusterByIsTheSortOrderInEveryStatement(boolean extension) {
        useExtension(extension);
        sql("CREATE TABLE t (id INT, n INT) CLUSTER BY (n, id)");
        assertThat(rows("SHOW TBLPROPERTIES t")).containsExactly("sort-order,n, id");
        sql("REPLACE TABLE t CLUSTER BY (`a, b`) AS " + ROWS);
        run(
                "ALTER TABLE t CLUSTER BY (id)",
                "INSERT INTO t " + ROWS,
                "ALTER TABLE t CLUSTER BY NONE",
                "INSERT INTO t " + ROWS);
        assertThat(certified("t")).containsExactly("", "a, b", "id");
        assertRefused(
                () -> sql("ALTER TABLE t CLUSTER BY (s.x)"), "VARVE_UNSUPPORTED_PARTITIONING", "s.x", "top-level");
        assertRefused(() -> sql("CREATE TABLE other CLUSTER BY (s) AS " + ROWS), "VARVE_INVALID_PROPERTY", "names s");
    }

    @Test
    void everyWriterTakesClusterByAndAJobMayRepeatIt() throws Exception {
        Dataset<Row> rows = sql("SELECT id, -id AS n FROM range(0, 3, 1, 1)");
        for (int run = 0; run < 2; run++) {
            rows.write().format("varve").clusterBy("n", "id").mode("append").saveAsTable("named");
            rows.write()
                    .format("varve")
                    .clusterBy("n", "id")
                    .mode("append")
                    .save(folder("t").toString());
        }
        rows.writeTo("created").clusterBy("n", "id").create();
        once(stream().table("created"), "named")
                .format("varve")
                .clusterBy("n", "id")
                .toTable("streamed")
                .awaitTermination();

        for (String table : List.of("named", "t", "created", "streamed")) {
            assertThat(certified(table)).as(table).isNotEmpty().containsOnly("n|id");
        }
        assertRefused(
                () -> rows.write()
                        .format("varve")
                        .clusterBy("id")
                        .mode("append")
                        .save(folder("t").toString()),
                "VARVE_DEFINITION_MISMATCH",
                "sort-order=id");
    }

    @Test
    void theSessionCatalogTakesClusterByAndStatementsAboutPartitions() {
        String name = "spark_catalog.default." + namespace;
        sql("CREATE TABLE " + name + " (id INT, n INT) USING varve CLUSTER BY (n) LOCATION '" + folder("t") + "'");
        sql("INSERT INTO " + name + " VALUES (1, 2)");
        assertThat(certified("t")).containsExactly("n");

        call("set_partitioning('t', 'id')");
        sql("CREATE TABLE " + name + "_part USING varve OPTIONS (insertTimeTo '2000') LOCATION '" + folder("t") + "'");
        assertThat(rows("SHOW PARTITIONS " + name)).containsExactly("id=1");
        assertRefused(
                () -> sql("TRUNCATE TABLE " + name + "_part PARTITION (id = 1)"),
                "VARVE_UNSUPPORTED_STATEMENT",
                "only some of its rows");
        sql("TRUNCATE TABLE " + name + " PARTITION (id = 1)");
        assertThat(rows("SELECT * FROM t")).isEmpty();
    }
}
