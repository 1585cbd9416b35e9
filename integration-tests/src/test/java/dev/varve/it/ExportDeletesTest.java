package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** How changed rows reach an export: as delete files, and as copies of only those rows. */
class ExportDeletesTest extends ExportingTest {
    private static final long SMALL = 50_000;
    private static final String LARGE = "SELECT id, hash(id) AS n, md5(string(id)) AS text FROM range(0, 150000, 1, 1)";

    private List<FileScanTask> planned() {
        return StreamSupport.stream(iceberg().newScan().planFiles().spliterator(), false)
                .toList();
    }

    private long bytesFor(String statement) {
        sql(statement);
        return bytesAddedBy(() -> export(""));
    }

    private void assertSameDigest() {
        String[] digest = {"count(*)", "sum(hash(id, n, text))"};
        assertThat(rows(exported().selectExpr(digest)))
                .isEqualTo(rows(spark.table("t").selectExpr(digest)));
    }

    @Test
    void aSmallChangeStaysSmallAfterLargeChangesAndFolds() {
        sql("CREATE TABLE t AS " + LARGE);
        export("");
        assertThat(bytesFor("UPDATE t SET n = 0 WHERE id = 7")).isLessThan(SMALL);
        assertThat(bytesFor("UPDATE t SET n = 1 WHERE pmod(n, 4) = 1")).isGreaterThan(10 * SMALL);
        assertThat(bytesFor("UPDATE t SET n = 2 WHERE id = 7")).isLessThan(SMALL);
        call("rewrite_data_files('t')");
        assertThat(files("kind = 'data'")).hasSize(2);
        assertThat(export("")).startsWith("0,0,");
        assertThat(bytesFor("UPDATE t SET n = 3 WHERE id = (SELECT min(id) FROM t WHERE n = 1)"))
                .isLessThan(SMALL);
        assertThat(bytesFor("DELETE FROM t WHERE id = 99999")).isLessThan(SMALL);
        assertSameDigest();
    }

    @Test
    void aSmallChangeOfAnImportedFileStaysSmall() {
        String source = folder("_source").toString();
        sql(LARGE).write().parquet(source);
        call("add_files(table => 't', source_path => '" + source + "', create => true)");
        assertThat(export("")).isEqualTo("0,1,0");
        assertThat(bytesFor("UPDATE t SET n = 0 WHERE id = 7")).isLessThan(SMALL);
        assertSameDigest();
    }

    @Test
    void manySmallChangesAreMergedAndAMostlyChangedFileIsGivenUp() {
        sql("CREATE TABLE t TBLPROPERTIES (" + LIVE + ") AS SELECT id, 0 AS n FROM range(0, 100, 1, 1)");
        export("");
        for (int id = 0; id < 9; id++) {
            sql("UPDATE t SET n = 1 WHERE id = " + id);
        }
        assertThat(planned())
                .map(task -> task.file().recordCount() + "-" + task.deletes().size())
                .containsExactlyInAnyOrder("100-2", "8-0", "1-0");
        assertExported();
        sql("DELETE FROM t WHERE id > 20");
        assertThat(planned())
                .map(task -> task.file().recordCount() + "-" + task.deletes().size())
                .containsExactlyInAnyOrder("12-0", "8-0", "1-0");
        assertExported();
    }

    @Test
    void filtersAndAggregatesAreRightWithDeletesAndAfterTheirRollback() {
        sql("CREATE TABLE t PARTITIONED BY (part) TBLPROPERTIES (" + TINY
                + ") AS SELECT id, CAST(id DIV 400 AS INT) AS part, id AS n FROM range(0, 800, 1, 1)");
        long plain = state().snapshot().id();
        run("UPDATE t SET n = 5000 WHERE id = 390", "DELETE FROM t WHERE id IN (0, 391, 799)");
        assertThat(export("")).isEqualTo("2,3,0");
        assertThat(iceberg().newScan().filter(Expressions.equal("id", 500)).planFiles())
                .hasSize(1);
        run("ALTER TABLE t ALTER COLUMN part TYPE BIGINT", "DELETE FROM t WHERE id = 395");
        export("");
        Runnable compare = () -> {
            for (String filter : List.of("id BETWEEN 385 AND 405", "n > 700", "part = 0 AND n = 390")) {
                assertThat(rows(exported().where(filter)))
                        .as(filter)
                        .isEqualTo(rows(spark.table("t").where(filter)));
            }
            String[] aggregates = {"min(id)", "max(n)", "count(n)", "count(*)"};
            assertThat(rows(exported().selectExpr(aggregates)))
                    .isEqualTo(rows(spark.table("t").selectExpr(aggregates)));
        };
        compare.run();
        call("rollback_to_snapshot('t', " + plain + ")");
        assertThat(export("")).isEqualTo("2,0,0");
        compare.run();
    }

    @Test
    void anExportThatWasRolledBackInIcebergIsComparedInFull() {
        sql("CREATE TABLE t AS SELECT id, 0 AS n FROM range(0, 20, 1, 1)");
        sql("UPDATE t SET n = 1 WHERE id = 1");
        export("");
        long early = iceberg().currentSnapshot().snapshotId();
        run("UPDATE t SET n = 2 WHERE id < 3", "INSERT INTO t VALUES (20, 0)");
        export("");
        iceberg().manageSnapshots().rollbackTo(early).commit();
        export(NOW);
        assertExported();
    }

    @Test
    void aVariantColumnRaisesTheFormatAndDeletesBecomeVectors() {
        Assumptions.assumeTrue(TestLine.SPARK_4, "VARIANT needs Spark 4");
        sql("CREATE TABLE t TBLPROPERTIES (" + LIVE
                + ", 'shred-variants' = 'false') AS SELECT id FROM range(0, 20, 1, 1)");
        export("");
        run("DELETE FROM t WHERE id = 1", "DELETE FROM t WHERE id = 2");
        assertThat(TableUtil.formatVersion(iceberg())).isEqualTo(2);
        run(
                "ALTER TABLE t ADD COLUMNS (v VARIANT, s STRUCT<inner: VARIANT>)",
                "INSERT INTO t SELECT id, parse_json('{\"b\": [1.5, null], \"a\": ' || id || '}'),"
                        + " named_struct('inner', IF(id % 2 = 0, NULL, parse_json('\"x\"'))) FROM range(20, 40, 1, 1)");
        assertThat(TableUtil.formatVersion(iceberg())).isEqualTo(3);
        assertExported();
        run("UPDATE t SET v = parse_json('true') WHERE id IN (3, 4, 23)", "DELETE FROM t WHERE id IN (3, 24)");
        assertExported();
        assertThat(rows(exported()
                        .where("id > 21 AND variant_get(v, '$.a', 'int') = 30")
                        .select("id")))
                .containsExactly("30");
        assertThat(planned())
                .flatMap(FileScanTask::deletes)
                .hasSize(3)
                .allMatch(file -> file.format() == FileFormat.PUFFIN);
        assertThat(planned())
                .filteredOn(task -> task.file().recordCount() == 20)
                .hasSize(2);

        call("drop_export('t')");
        assertThat(export("")).isEqualTo("2,4,0");
        assertExported();
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("varve.export.seeds", 1));
    }

    /** Refreshes after some of the steps, so that one refresh also spans several changes, folds and rollbacks. */
    @ParameterizedTest
    @MethodSource("seeds")
    void randomChangesAreExportedExactly(int seed) {
        Random random = new Random(seed);
        sql("CREATE TABLE t PARTITIONED BY (part) TBLPROPERTIES (" + TINY
                + ") AS SELECT id, id % 2 AS part, 0 AS a, 0 AS b FROM range(0, 300, 1, 1)");
        export("");
        List<Long> snapshots = new ArrayList<>();
        List<String> steps = new ArrayList<>();
        for (int step = 1; step <= 30; step++) {
            snapshots.add(state().snapshot().id());
            int modulus = List.of(3, 11, 11, 97, 97).get(random.nextInt(5));
            String where = " WHERE id % " + modulus + " = " + random.nextInt(modulus);
            List<String> statements = switch (random.nextInt(12)) {
                case 0, 1, 2 -> List.of("UPDATE t SET a = " + step + where);
                case 3, 4 -> List.of("UPDATE t SET b = " + random.nextInt(2) + (random.nextInt(4) == 0 ? "" : where));
                case 5 -> List.of("DELETE FROM t" + where);
                case 6 -> List.of("UPDATE t SET part = 1 - part" + where);
                case 7 -> List.of("ALTER TABLE t DROP COLUMN b", "ALTER TABLE t ADD COLUMN b INT");
                case 8, 9 -> List.of("rewrite_data_files('t')");
                default ->
                    List.of("rollback_to_snapshot('t', " + snapshots.get(random.nextInt(snapshots.size())) + ")");
            };
            steps.addAll(statements);
            statements.forEach(text -> (Character.isLowerCase(text.charAt(0)) ? call(text) : sql(text)).schema());
            if (random.nextInt(3) > 0) {
                export(random.nextBoolean() ? NOW : "");
                assertThat(recordsOfExport()).as("after %s", steps).isEqualTo(rows("SELECT * FROM t"));
            }
        }
    }
}
