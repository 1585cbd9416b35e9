package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.fragments.Batches;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.spark.readers.ReadTask;
import dev.varve.internal.spark.readers.ReaderFactory;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.types.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** However wide the rows are, a scan returns them in batches of a few megabytes. */
class BatchBytesTest extends LakeTest {
    private static final long BUDGET = 8 << 20;
    /** 6,000 short values, 1,500 of 20 KB, and short ones again. */
    private static final String SHARP = "IF(id BETWEEN 6000 AND 7499, %s, 'x')";

    private static final String DISTINCT = "concat(id, repeat('a', 20000))";
    private static final String REPEATED = "repeat('a', 20000)";

    private record Batch(int rows, long bytes) {}

    private BatchScanExec scanOf(String query) {
        spark.conf().set("spark.sql.adaptive.enabled", "false");
        return (BatchScanExec)
                sql(query).queryExecution().executedPlan().collectLeaves().head();
    }

    /** The batches that a query's scan returns, each with the bytes that its cells take in Spark's rows. */
    private List<Batch> batches(String query) {
        BatchScanExec scan = scanOf(query);
        StructType type = scan.schema();
        return scan
                .executeColumnar()
                .toJavaRDD()
                .map(batch -> {
                    UnsafeProjection pack = UnsafeProjection.create(type);
                    long bytes = 0;
                    for (int row = 0; row < batch.numRows(); row++) {
                        bytes += pack.apply(batch.getRow(row)).getSizeInBytes();
                    }
                    return new long[] {batch.numRows(), bytes};
                })
                .collect()
                .stream()
                .map(batch -> new Batch((int) batch[0], batch[1]))
                .toList();
    }

    /** Also checks that the batches are not needlessly small. */
    private void assertBatches(String query, long rows, long mostBytes) {
        List<Batch> batches = batches(query);
        assertThat(batches.stream().mapToLong(Batch::rows).sum()).isEqualTo(rows);
        assertThat(batches)
                .hasSizeLessThan(40)
                .allSatisfy(batch -> assertThat(batch.bytes()).isLessThanOrEqualTo(mostBytes));
    }

    @Test
    void narrowRowsComeInFullBatches() {
        run(
                "CREATE TABLE t AS SELECT id, repeat(md5(string(id)), 10) AS s, string(id % 7) AS kind, array(id, 1, 2) AS a, 0 AS n FROM range(0, 20480, 1, 1)",
                "UPDATE t SET n = 1 WHERE id % 3 = 0");

        assertThat(batches("TABLE t")).extracting(Batch::rows).containsOnly(4096);
    }

    @ParameterizedTest
    @ValueSource(strings = {DISTINCT, REPEATED})
    void longValuesAmongShortOnes(String wide) {
        String rows = "SELECT id, " + SHARP.formatted(wide) + " AS s FROM range(0, 9000, 1, 1)";
        sql("CREATE TABLE t AS " + rows);

        assertBatches("TABLE t", 9000, BUDGET);
        assertSame("SELECT id, hash(s) FROM t", "SELECT id, hash(s) FROM (" + rows + ")");
        assertSame("SELECT id FROM t WHERE s > 'x' OR id % 977 = 0", "SELECT * FROM range(0, 9000, 977)");
    }

    @Test
    void longArraysAndMapsOfLongValues() {
        String rows = "SELECT id, IF(id BETWEEN 100 AND 399, sequence(id, id + 5000), array()) AS a,"
                + " IF(id > 700, map(1, named_struct('s', " + REPEATED
                + "), 2, NULL), NULL) AS m FROM range(0, 1500, 1, 1)";
        sql("CREATE TABLE t AS " + rows);

        assertBatches("TABLE t", 1500, BUDGET);
        assertSame("SELECT id, hash(a, m[1]) FROM t", "SELECT id, hash(a, m[1]) FROM (" + rows + ")");
    }

    @Test
    void manyColumns() {
        sql("CREATE TABLE t AS SELECT "
                + IntStream.range(0, 400).mapToObj(i -> "id AS c" + i).collect(Collectors.joining(", "))
                + " FROM range(0, 4200, 1, 1)");

        assertBatches("TABLE t", 4200, BUDGET);
    }

    @Test
    void overlaysOfLongValues() {
        run(
                "CREATE TABLE t AS SELECT id, 'x' AS s FROM range(0, 2000, 1, 1)",
                "UPDATE t SET s = " + REPEATED + " WHERE id % 10 <> 0",
                "UPDATE t SET s = " + DISTINCT + " WHERE id % 3 = 0");
        String expected = "SELECT id, hash(CASE WHEN id % 3 = 0 THEN " + DISTINCT + " WHEN id % 10 <> 0 THEN "
                + REPEATED + " ELSE 'x' END) FROM range(2000)";

        assertBatches("TABLE t", 2000, BUDGET);
        assertSame("SELECT id, hash(s) FROM t", expected);
        call("maintain('t')");
        assertSame("SELECT id, hash(s) FROM t", expected);
    }

    @Test
    void mergedAndSortedRuns() {
        sql("CREATE TABLE t (id BIGINT, s STRING)");
        for (int i = 0; i < 3; i++) {
            sql("INSERT INTO t SELECT id, " + DISTINCT + " FROM range(" + i + ", 2400, 3, 1)");
            sql("ALTER TABLE t SET TBLPROPERTIES ('sort-order' = 'id')");
        }

        assertBatches("SELECT * FROM t ORDER BY id", 2400, 2 * BUDGET);
        assertThat(inOrder(sql("SELECT * FROM t ORDER BY id").selectExpr("substring_index(s, 'a', 1)")))
                .isEqualTo(inOrder(sql("SELECT * FROM range(2400)")));
    }

    /** The rows of a scan, each as a hash, in the order in which its tasks return them under a budget. */
    private List<List<Integer>> readUnder(BatchScanExec scan, ReadBudget budget) {
        ReaderFactory usual = (ReaderFactory) scan.readerFactory();
        ReadContext context =
                new ReadContext(usual.context().files(), usual.context().schema(), null, budget);
        List<Field> columns = usual.columns();
        StructType type = scan.schema();
        return Jobs.map(spark, "test", List.of(scan.batch().planInputPartitions()), 1, task -> {
            UnsafeProjection pack = UnsafeProjection.create(type);
            List<Integer> rows = new ArrayList<>();
            try (Batches batches = ((ReadTask) task).open(context, columns, new ReadCounts())) {
                while (batches.next()) {
                    batches.batch()
                            .rowIterator()
                            .forEachRemaining(row -> rows.add(pack.apply(row).hashCode()));
                }
            }
            return rows;
        });
    }

    /** Small budgets cut batches anywhere, replace grown vectors, and turn a merge into a sort at its start or midway. */
    @Test
    void everyBudgetGivesTheSameRowsInTheSameOrder() {
        sql(
                "CREATE TABLE t (id BIGINT, s STRING, a ARRAY<STRING>, n INT) TBLPROPERTIES ('sort-order' = 'id', 'page-row-limit' = '37')");
        for (int i = 0; i < 3; i++) {
            sql(
                    "INSERT INTO t SELECT id, repeat(id % 5, IF(id % 400 > 380, 9000, id % 9)), array_repeat(string(id), IF(id > 700, int(id % 300), 1)), 0 FROM range("
                            + i + ", 1200, 3, 1)");
        }
        run(
                "UPDATE t SET s = repeat(id, 900), n = 1 WHERE id % 7 = 0",
                "UPDATE t SET s = NULL, a = array(s) WHERE id % 11 = 0", "DELETE FROM t WHERE id % 13 = 0");

        BatchScanExec scan = scanOf("SELECT * FROM t ORDER BY id");
        List<List<Integer>> expected = readUnder(scan, ReadBudget.DEFAULT);

        assertThat(expected.stream().mapToInt(List::size).sum()).isEqualTo(1107);
        for (long taskBytes = 1 << 10; taskBytes < 4 << 20; taskBytes += taskBytes / 2) {
            assertThat(readUnder(scan, new ReadBudget(50, taskBytes / 64, 1000, taskBytes)))
                    .as("%d bytes", taskBytes)
                    .isEqualTo(expected);
        }
    }

    @Test
    void theBestOfManyLongKeys() {
        sql("CREATE TABLE t AS SELECT id, concat(lpad(id * 7 % 1500, 4, '0'), " + REPEATED
                + ") AS s FROM range(0, 1500, 1, 1)");

        assertThat(inOrder(sql("SELECT * FROM t ORDER BY s DESC LIMIT 2").selectExpr("left(s, 4)")))
                .containsExactly("1499", "1498");
    }

    @ParameterizedTest
    @CsvSource({"PARQUET_1_0,true", "PARQUET_2_0,false"})
    void importedFiles(WriterVersion version, boolean indexed) throws IOException {
        Path file = SourceParquetFiles.write(
                folder("_source").resolve("wide.parquet"),
                "required int32 id; optional binary s (STRING); repeated binary list (STRING);",
                version,
                1500,
                500,
                (row, id) -> {
                    row.add("id", id);
                    if (id % 5 != 0) {
                        row.add("s", "a".repeat(10_000) + id);
                        row.add("list", "b".repeat(10_000));
                    }
                });
        call("add_files('t', '" + (indexed ? file : SourceParquetFiles.withoutIndexes(file)) + "', create => true)");

        assertBatches("TABLE t", 1500, BUDGET);
        assertThat(rows("SELECT count_if(s = concat(repeat('a', 10000), id)), sum(size(list)) FROM t"))
                .containsExactly("1200,1200");
    }

    @Test
    void theWriterEndsAPageSoonAfterValuesGrow() throws IOException {
        sql("CREATE TABLE t TBLPROPERTIES ('compression' = 'none') AS SELECT " + SHARP.formatted(DISTINCT)
                + " AS s FROM range(0, 9000, 1, 1)");

        try (org.apache.parquet.hadoop.ParquetFileReader file = org.apache.parquet.hadoop.ParquetFileReader.open(
                org.apache.parquet.hadoop.util.HadoopInputFile.fromPath(
                        new org.apache.hadoop.fs.Path(files("true").get(0).toUri()),
                        new org.apache.hadoop.conf.Configuration()))) {
            org.apache.parquet.internal.column.columnindex.OffsetIndex pages =
                    file.readOffsetIndex(file.getRowGroups().get(0).getColumns().get(0));
            assertThat(IntStream.range(0, pages.getPageCount()).map(pages::getCompressedPageSize))
                    .allMatch(bytes -> bytes < 3 << 20);
        }
    }
}
