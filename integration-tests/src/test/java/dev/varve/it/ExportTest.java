package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.examples.Earthquakes;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

class ExportTest extends ExportingTest {
    private void threeDays() {
        run(
                "CREATE TABLE t (id INT NOT NULL, ts TIMESTAMP, kind STRING, v DOUBLE) USING varve PARTITIONED BY (days(ts))",
                "INSERT INTO t SELECT id, timestamp_seconds((id DIV 10 - 1) * 86400 + id), 'k' || id % 2, id FROM range(0, 30, 1, 1)");
    }

    private List<org.apache.iceberg.DataFile> planned(Expression filter) {
        return StreamSupport.stream(
                        iceberg().newScan().filter(filter).planFiles().spliterator(), false)
                .map(FileScanTask::file)
                .toList();
    }

    @Test
    void icebergReadsTheEarthquakesAfterUpdatesDeletesAndARename() {
        TestData.earthquakes().forEach(new Earthquakes(spark, "t")::merge);
        String export = "export_iceberg(table => 't', target_table => 'ice." + namespace + ".quakes')";
        call(export);
        run(
                "UPDATE t SET mag = mag + 1, status = 'checked' WHERE mag > 6.5",
                "DELETE FROM t WHERE depth > 600",
                "ALTER TABLE t RENAME COLUMN place TO region");
        Row result = call(export).head();
        assertThat(result.<Long>getAs("kept_files")).isPositive();
        assertThat(result.<Long>getAs("written_files")).isPositive();
        Dataset<Row> quakes = spark.table("ice." + namespace + ".quakes");
        assertThat(quakes.schema()).isEqualTo(spark.table("t").schema());
        assertThat(rows(quakes))
                .hasSizeGreaterThan(21000)
                .hasSize(result.<Long>getAs("row_count").intValue())
                .isEqualTo(rows("SELECT * FROM t"));
        String filter = "time >= '2020-02-20' AND time < '2020-03-02' AND mag > 4 AND region LIKE '%Japan'";
        assertThat(rows(quakes.where(filter)))
                .isNotEmpty()
                .isEqualTo(rows(spark.table("t").where(filter)));
    }

    @Test
    void plainFragmentsStayInPlaceAndALaterExportDoesOnlyWhatChanged() {
        threeDays();
        assertThat(export("")).isEqualTo("3,0,0");
        assertThat(listed("data")).isEmpty();
        assertThat(planned(Expressions.alwaysTrue()).stream()
                        .map(file -> Path.of(file.location().substring("file:".length()))))
                .containsExactlyInAnyOrderElementsOf(files("true"));
        assertThat(WatchedFiles.calls(() -> assertThat(export("")).isEqualTo("0,0,3")))
                .noneMatch(call -> call.matches("(create|delete) .*"));

        run(
                "UPDATE t SET v = 1000 WHERE id = 3",
                "DELETE FROM t WHERE id = 13",
                "UPDATE t SET ts = NULL WHERE id = 14");
        assertThat(export("")).isEqualTo("1,3,3");
        assertExported();
        run("ALTER TABLE t RENAME COLUMN kind TO sort", "ALTER TABLE t ADD COLUMN kind INT FIRST");
        assertThat(export("")).isEqualTo("0,0,7");
        assertExported();
        sql("ALTER TABLE t DROP COLUMN v");
        assertThat(export("")).isEqualTo("0,0,7");
        sql("ALTER TABLE t ADD COLUMN v DOUBLE");
        assertThat(export("")).isEqualTo("0,0,7");
        assertExported();
    }

    @Test
    void icebergPrunesByPartitionsAndMetricsAndKnowsTheOrder() {
        run(
                "CREATE TABLE t (id BIGINT, ts TIMESTAMP, kind STRING, s STRUCT<n: INT>) USING varve PARTITIONED BY (hours(ts), bucket(2, id), kind)",
                "INSERT INTO t SELECT id, timestamp_seconds(id DIV 20 * 3600 - 1), 'a/' || id DIV 10 % 2, named_struct('n', id) FROM range(0, 40, 1, 1)",
                "UPDATE t SET s.n = 500 WHERE id = 7");
        export("");
        assertThat(planned(Expressions.alwaysTrue()))
                .hasSize(9)
                .allMatch(file -> file.sortOrderId() == iceberg().sortOrder().orderId());
        assertThat(iceberg().sortOrder().fields()).singleElement().matches(field -> field.sourceId() == 2);
        assertThat(planned(Expressions.lessThan("ts", "1970-01-01T00:00:00Z"))).hasSize(5);
        assertThat(planned(Expressions.equal("kind", "a/1"))).hasSize(4);
        // The updated row's copy, and the file that it came from, whose statistics include the update.
        assertThat(planned(Expressions.greaterThan("s.n", 100))).hasSize(2);
        assertThat(planned(Expressions.isNull("s.n"))).isEmpty();
        for (long id = 0; id < 40; id += 3) {
            assertThat(planned(Expressions.equal("id", id))).hasSize(1);
        }
        assertThat(rows(exported().where("id IN (7, 8, 33)").select("id"))).containsExactly("33", "7", "8");
        assertThat(rows(exported().selectExpr("min(id)", "max(s.n)", "count(kind)")))
                .containsExactly("0,500,40");
    }

    @Test
    void theExportFollowsPartitioningRollbackReplacementAndARenamedTable() {
        threeDays();
        long first = state().snapshot().id();
        call("set_partitioning('t', 'kind')");
        sql("INSERT INTO t VALUES (40, TIMESTAMP '2020-01-01', 'k7', 1)");
        assertThat(export("")).isEqualTo("4,0,0");
        call("set_partitioning('t', 'bucket(4, id)')");
        run("ALTER TABLE t DROP COLUMN kind", "ALTER TABLE t ADD COLUMN kind STRING");
        export("");
        assertExported();
        call("rollback_to_snapshot('t', " + first + ")");
        assertThat(export("")).isEqualTo("0,0,3");
        assertExported();
        sql("CREATE OR REPLACE TABLE t USING varve PARTITIONED BY (ts) AS SELECT 'x' AS ts, 1 AS kind");
        assertThat(export("")).isEqualTo("1,0,0");
        assertExported();
        call("rollback_to_snapshot('t', " + first + ")");
        export(NOW);
        assertExported();
        assertThat(iceberg().specs().values())
                .flatMap(org.apache.iceberg.PartitionSpec::fields)
                .allMatch(field -> iceberg().schema().findField(field.sourceId()) != null);
        sql("ALTER TABLE t RENAME TO " + namespace + ".u");
        assertThat(counts(call("export_iceberg('" + namespace + ".u')"))).isEqualTo("3,0,0");
        assertThat(rows(exported())).isEqualTo(rows("SELECT * FROM u"));
        sql("TRUNCATE TABLE u");
        call("export_iceberg('" + namespace + ".u')");
        assertThat(rows(exported())).isEmpty();
    }

    @Test
    void everyTypeIsReadInPlaceAndFromACopy() {
        sql("CREATE TABLE t USING varve PARTITIONED BY (part) TBLPROPERTIES (" + TINY
                + ") AS SELECT id, CAST(id % 2 AS TINYINT) AS part, id % 3 = 0 AS flag,"
                + " CAST(id AS SMALLINT) AS small, CAST(id AS FLOAT) AS f, IF(id % 5 = 0, NULL, id / 3) AS `a.b c`, CAST(id / 8 AS DECIMAL(7, 3)) AS d7,"
                + " CAST(id AS DECIMAL(18, 2)) AS d18, CAST(-id AS DECIMAL(30, 5)) AS d30, 'é' || id AS text, CAST('b' || id AS BINARY) AS bytes,"
                + " date_from_unix_date(CAST(id - 200000 AS INT)) AS day, timestamp_micros(id - 99) AS ts, CAST(timestamp_micros(id) AS TIMESTAMP_NTZ) AS ntz,"
                + " array(id, NULL) AS list, map(id, named_struct('x', array('y'))) AS m, make_ym_interval(1, CAST(id AS INT)) AS months,"
                + " make_dt_interval(0, 0, 0, id) AS span FROM range(0, 400, 1, 1)");
        run("DELETE FROM t WHERE id = 4", "UPDATE t SET small = -small WHERE part = 0");
        assertThat(export("")).isEqualTo("1,1,0");
        String same = "id, part, flag, small, f, `a.b c`, d7, d18, d30, text, hex(bytes), day, ts, ntz";
        exported().createOrReplaceTempView("e");
        assertThat(rows("SELECT " + same + ", months, span FROM e"))
                .isEqualTo(rows("SELECT " + same + ", 12 + id, id * 1000000 FROM t"));
        assertThat(rows("SELECT " + same + ", list, m FROM e")).isEqualTo(rows("SELECT " + same + ", list, m FROM t"));
    }

    @Test
    void icebergDecodesColumnsThatOutgrowTheirDictionaries() {
        run(
                "CREATE TABLE t USING varve AS SELECT n, CAST(n AS INT) AS i, CAST(n AS DECIMAL(9, 2)) AS d, CAST(-id AS INT) AS j FROM"
                        + " (SELECT id, IF(id % 11 = 0, NULL, IF(id < 20000, id % 3, id)) AS n FROM range(0, 400000, 1, 1))",
                "ALTER TABLE t ALTER COLUMN j TYPE BIGINT", "ALTER TABLE t ALTER COLUMN d TYPE DECIMAL(12, 2)");
        assertThat(export("")).isEqualTo("1,0,0");
        String digest = "sum(hash(n, i, d, j))";
        List<String> expected = rows(spark.table("t").selectExpr(digest));
        assertThat(rows(exported().selectExpr(digest))).isEqualTo(expected);

        // The default suits readers before Iceberg 1.10. A user who has none may change it.
        String vectorized = "read.parquet.vectorization.enabled";
        assertThat(iceberg().properties()).containsEntry(vectorized, "false");
        iceberg().updateProperties().set(vectorized, "true").commit();
        export("");
        assertThat(iceberg().properties()).containsEntry(vectorized, "true");
        assertThat(rows(exported().selectExpr(digest))).isEqualTo(expected);
    }

    @Test
    void importedFilesAreCopiedWithTheirFolderValues() {
        String source =
                Sparks.ICEBERG_WAREHOUSE.resolve("sources").resolve(namespace).toString();
        sql("SELECT id, timestamp_seconds(id) AS ts, id % 2 AS part FROM range(0, 6, 1, 1)")
                .write()
                .partitionBy("part")
                .parquet(source);
        call("add_files(table => 't', source_path => '" + source + "', create => true)");
        assertThat(export("")).isEqualTo("0,2,0");
        assertExported();
        assertThat(planned(Expressions.equal("part", 1))).hasSize(1);
        assertThat(export("")).isEqualTo("0,0,2");
    }

    @Test
    void typesOfNewerSparksAreConverted() {
        Assumptions.assumeFalse(spark.version().startsWith("3."), "These types need Spark 4");
        run(
                "CREATE TABLE t (name STRING COLLATE UTF8_LCASE, nothing VOID, at TIME) USING varve PARTITIONED BY (bucket(4, at))",
                "INSERT INTO t VALUES ('Aa', NULL, TIME '10:00:00.000001')");
        export("");
        assertThat(iceberg().schema().columns())
                .map(column -> column.type().toString())
                .containsExactly("string", "boolean", "time");
        assertThat(planned(Expressions.equal("at", "10:00:00.000001"))).hasSize(1);
        assertThat(planned(Expressions.equal("at", "10:00:00.000002"))).isEmpty();
        sql("ALTER TABLE t SET TBLPROPERTIES ('sort-order' = 'at')");
        assertThat(export("")).isEqualTo("0,0,1");
        assertThat(iceberg().sortOrder().fields()).singleElement().matches(field -> field.sourceId() == 3);
    }

    @Test
    void widenedColumnsKeepTheirFilesUnlessIcebergWouldMisreadThem() {
        run(
                "CREATE TABLE t (b TINYINT, i INT, f FLOAT, d DECIMAL(5, 2), l ARRAY<DECIMAL(5, 1)>, s STRUCT<old: INT>) USING varve PARTITIONED BY (i)",
                "INSERT INTO t VALUES (1, 2, 1.5, 3.25, array(1.5), named_struct('old', 1))");
        export("");
        run(
                "ALTER TABLE t ALTER COLUMN b TYPE BIGINT",
                "ALTER TABLE t ALTER COLUMN i TYPE BIGINT",
                "ALTER TABLE t ALTER COLUMN f TYPE DOUBLE",
                "ALTER TABLE t ALTER COLUMN d TYPE DECIMAL(25, 2)");
        assertThat(export("")).isEqualTo("0,0,1");
        assertExported();
        assertThat(rows(exported()
                        .where("b = 1 AND i = 2 AND f = 1.5 AND d = 3.25")
                        .select("b", "i", "f", "d")))
                .containsExactly("1,2,1.5,3.25");
        run(
                "ALTER TABLE t ALTER COLUMN l.element TYPE DECIMAL(9, 3)",
                "INSERT INTO t VALUES (1, 3, 1, 1, array(1.125), named_struct('old', 1))");
        assertThat(export("")).isEqualTo("1,1,0");
        assertExported();
        run("ALTER TABLE t ADD COLUMN s.fresh INT", "ALTER TABLE t DROP COLUMN s.old");
        assertThat(export("")).isEqualTo("0,2,0");
        assertExported();
    }

    @Test
    void boundsAndPartitionValuesHideNoRow() {
        String text = "x".repeat(46);
        run(
                "CREATE TABLE t (id INT, x DOUBLE, text STRING, zero DOUBLE, raw STRING) USING varve PARTITIONED BY (zero, raw)",
                "INSERT INTO t VALUES (1, 1, '" + text + "😀a', 0, ''), (2, double('NaN'), '" + text
                        + "😀b', double('-0.0'), '')," + " (3, 2, '" + text + "a" + "¿".repeat(5)
                        + "', 1, NULL), (4, 3, 'z', 1, CAST(X'FF' AS STRING))");
        export("");
        assertThat(rows(exported().selectExpr("id", "zero", "hex(raw)")))
                .isEqualTo(rows("SELECT id, zero, hex(raw) FROM t"));
        for (String filter : List.of(
                "x > 5",
                "text = '" + text + "😀a'",
                "text > '" + text + "😀a'",
                "text = '" + text + "a¿¿¿¿¿'",
                "raw IS NULL")) {
            assertThat(rows(exported().where(filter).select("id")))
                    .as(filter)
                    .isNotEmpty()
                    .isEqualTo(rows("SELECT id FROM t WHERE " + filter));
        }
        assertThat(planned(Expressions.greaterThan("text", "y"))).hasSize(1);
    }
}
