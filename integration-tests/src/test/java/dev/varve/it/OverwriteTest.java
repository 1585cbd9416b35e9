package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverwriteTest extends LakeTest {
    @BeforeEach
    void threeDays() {
        sql(
                "CREATE TABLE t PARTITIONED BY (days(ts), p) AS SELECT id, timestamp_seconds(id * 21600) AS ts, int(id % 2) AS p FROM range(12)");
    }

    private Dataset<Row> row(long id, String day, int p) {
        return sql("SELECT " + id + "L AS id, TIMESTAMP '" + day + "' AS ts, " + p + " AS p");
    }

    private DataFrameWriter<Row> overwrite(Dataset<Row> rows) {
        return rows.write().format("varve").mode("overwrite");
    }

    private String ids() {
        return String.join(" ", inOrder(sql("SELECT id FROM t ORDER BY id")));
    }

    @Test
    void aFilterReplacesExactlyItsRowsEvenInsideAFragment() throws Exception {
        row(50, "1970-01-01", 0).writeTo("t").overwrite(functions.expr("ts < '1970-01-02 06:00'"));
        assertThat(ids()).isEqualTo("5 6 7 8 9 10 11 50");

        sql("INSERT OVERWRITE t PARTITION (p = 1) SELECT 60, now()");
        assertThat(ids()).isEqualTo("6 8 10 50 60");

        sql("INSERT INTO t REPLACE WHERE id >= 50 SELECT 70, now(), 0");
        assertThat(ids()).isEqualTo("6 8 10 70");
    }

    @Test
    void replaceWhereTakesAnyConditionAndChecksTheNewRows() {
        String path = folder("t").toString();
        overwrite(row(51, "1970-01-01", 0))
                .option("replaceWhere", "id % 3 = 0 AND year(ts) + p BETWEEN 1970 AND 1971")
                .save(path);
        assertThat(ids()).isEqualTo("1 2 4 5 7 8 10 11 51");

        assertRefused(
                () -> overwrite(row(52, "1970-01-01", 0))
                        .option("replaceWhere", "p = 1")
                        .save(path),
                "VARVE_ROW_OUTSIDE_OVERWRITE",
                "p = 0",
                "Nothing was changed");
        assertRefused(
                () -> overwrite(row(52, "1970-01-01", 0))
                        .option("replaceWhere", "p = 0")
                        .saveAsTable("t"),
                "VARVE_CONFLICTING_OPTIONS",
                "whole table");
        assertRefused(
                () -> row(52, "1970-01-01", 0)
                        .write()
                        .mode("append")
                        .option("replaceWhere", "p = 0")
                        .insertInto("t"),
                "VARVE_CONFLICTING_OPTIONS",
                "An append cannot honour the option 'replaceWhere'");
        assertThat(ids()).isEqualTo("1 2 4 5 7 8 10 11 51");
    }

    @Test
    void aDynamicOverwriteReplacesOnlyThePartitionsThatItWrites() throws Exception {
        row(50, "1970-01-01", 0).union(row(51, "1970-01-02", 1)).writeTo("t").overwritePartitions();
        assertThat(ids()).isEqualTo("1 3 4 6 8 9 10 11 50 51");

        overwrite(row(52, "1970-01-03", 0))
                .option("partitionOverwriteMode", "dynamic")
                .save(folder("t").toString());
        row(0, "1970-01-01", 0).where("false").writeTo("t").overwritePartitions();
        assertThat(ids()).isEqualTo("1 3 4 6 9 11 50 51 52");
    }

    @Test
    void aDynamicOverwriteFindsItsRowsInFragmentsOfAnOlderSpec() throws Exception {
        call("set_partitioning('t', 'hours(ts)')");

        row(50, "1970-01-01 12:30", 0).writeTo("t").overwritePartitions();

        assertThat(ids()).isEqualTo("0 1 3 4 5 6 7 8 9 10 11 50");
    }

    @ParameterizedTest
    @ValueSource(strings = {"c = 'a'", "c IN ('a ', 'x')", "c IN ('a     ', 'x')", "c <= 'a'", "c <> 'b'"})
    void aConditionOnACharColumnIgnoresPadding(String condition) {
        Assumptions.assumeTrue(
                spark.version().startsWith("4.1") || !condition.contains("     "),
                "Other lines turn a value longer than the column into a call that is refused");
        run(
                "CREATE TABLE chars (id INT, c CHAR(3))",
                "INSERT INTO chars VALUES (1, 'a'), (2, 'b')",
                "INSERT INTO chars REPLACE WHERE " + condition + " SELECT 9, 'a'");

        assertThat(rows("SELECT id FROM chars")).containsExactly("2", "9");
    }
}
