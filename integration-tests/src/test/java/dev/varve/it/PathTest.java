package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PathTest extends LakeTest {
    private String path;

    @BeforeEach
    void plainSession() {
        useExtension(false);
        path = folder("a b%20+c").resolve("t").toString();
    }

    private DataFrameWriter<Row> write(String rows) {
        return sql(rows).write().format("varve");
    }

    private Dataset<Row> read() {
        return spark.read().format("varve").load(path);
    }

    @Test
    void allFourSaveModesWork() {
        write("SELECT 1 AS id, 'a' AS s").save(path);
        assertRefused(() -> write("SELECT 2 AS id").save(path), "VARVE_TABLE_EXISTS", path, "append");
        write("SELECT 3 AS id").mode("ignore").save(path);
        write("SELECT 'b' AS S, 4 AS id").mode("append").save(path);
        assertThat(rows(read())).containsExactly("1,a", "4,b");

        write("SELECT 5 AS id" + spelledOut("string(NULL) AS s"))
                .mode("overwrite")
                .save(path);
        assertThat(rows(read())).containsExactly("5,null");

        write("SELECT true AS other")
                .mode("overwrite")
                .option("overwriteSchema", true)
                .save(path);
        assertThat(rows(read())).containsExactly("true");
        assertThat(rows(spark.read().format("varve").option("versionAsOf", 0).load(path)))
                .containsExactly("1,a");
    }

    @Test
    void aFirstWriteTakesPartitioningAndPropertiesWhichLaterOnesMayRepeat() {
        path = folder("t").toString();
        String rows = "SELECT id, timestamp_seconds(id * 43200) AS ts, id % 2 AS p FROM range(4)";
        for (int i = 0; i < 2; i++) {
            write(rows)
                    .mode("append")
                    .partitionBy("`days(ts)`", "p")
                    .option("sort-order", "id")
                    .save(path);
        }

        assertThat(about("SELECT DISTINCT partition, sort_order[0] FROM t.fragments"))
                .hasSize(4)
                .contains("ts_day=1970-01-02/p=1,id");
        assertRefused(
                () -> write(rows).mode("append").partitionBy("id").save(path),
                "VARVE_DEFINITION_MISMATCH",
                "overwriteSchema");
        assertRefused(
                () -> write(rows).mode("append").option("sort-order", "ts").save(path),
                "VARVE_DEFINITION_MISMATCH",
                "sort-order");
    }

    @Test
    void aCopiedFolderIsAWorkingTable() throws IOException {
        run(
                "CREATE TABLE t AS SELECT id, 0 AS n FROM range(0, 3, 1, 1)",
                "UPDATE t SET n = 1 WHERE id = 1",
                "DELETE FROM t WHERE id = 0");
        org.apache.commons.io.FileUtils.copyDirectory(folder("t").toFile(), new File(path));
        sql("DROP TABLE t");

        assertThat(rows(read())).containsExactly("1,1", "2,0");
    }

    @Test
    void aPathThatIsNoTableIsRefusedAndLeftAlone() {
        assertRefused(this::read, "VARVE_NOT_A_TABLE", path);
        sql("SELECT 1 AS id").write().parquet(path);

        assertRefused(this::read, "VARVE_NOT_A_TABLE", path);
        assertRefused(() -> write("SELECT 2 AS id").mode("overwrite").save(path), "VARVE_LOCATION_IN_USE", path);
        assertRefused(() -> spark.read().format("varve").load(), "VARVE_NO_PATH", "one path");
    }

    @Test
    void aStreamToABranchOfNoTableCreatesNone() {
        assertRefused(
                () -> spark.readStream()
                        .format("rate")
                        .load()
                        .writeStream()
                        .format("varve")
                        .option("branch", "b")
                        .option("checkpointLocation", folder("checkpoint").toString())
                        .start(folder("t").toString())
                        .processAllAvailable(),
                "VARVE_CONFLICTING_OPTIONS",
                "branch");

        assertThat(store("t").exists()).isFalse();
    }
}
