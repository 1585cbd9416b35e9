package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.internal.spark.catalyst.SparkVersions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.DataFrameWriterV2;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write that changes the schema to fit its rows does both in one commit, or neither. */
class SchemaEvolutionTest extends LakeTest {
    private static final String FAILING = "SELECT id, if(id = 1, raise_error('bad row'), 'k') AS x FROM range(2)";

    private void append(String query, boolean byPath) {
        DataFrameWriter<Row> writer =
                sql(query).write().format("varve").mode("append").option("mergeSchema", true);
        if (byPath) {
            writer.save(folder("t").toString());
        } else {
            writer.saveAsTable("t");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void mergeSchemaCommitsWithItsRows(boolean byPath) {
        sql("CREATE TABLE t AS SELECT 5 AS id");

        assertThatThrownBy(() -> append(FAILING, byPath)).hasStackTraceContaining("bad row");
        assertThat(version()).isZero();
        append("SELECT 6L AS id, 'k' AS x", byPath);

        assertThat(version()).isEqualTo(1);
        assertThat(rows("SELECT *, typeof(id) FROM t")).containsExactly("5,null,bigint", "6,k,bigint");
    }

    @Test
    void mergeSchemaSeesRowsThatSparkHasNotResolvedYet() throws Exception {
        sql("CREATE TABLE t AS SELECT array(1) AS a");

        DataFrameWriterV2<Row> writer =
                sql("SELECT array(5000000000) AS a, upper('k') AS x").writeTo("t");
        writer.option("mergeSchema", true);
        writer.append();

        assertThat(rows("SELECT a[0], x FROM t")).containsExactly("1,null", "5000000000,K");
    }

    @Test
    void aStreamThatFailsAddsNoColumn() throws Exception {
        run("CREATE TABLE t AS SELECT 5L AS id", "CREATE TABLE source AS SELECT * FROM range(2)");

        StreamingQuery query = spark.readStream()
                .table("source")
                .selectExpr("id", "if(id = 1, raise_error('bad row'), 'k') AS x")
                .writeStream()
                .option("mergeSchema", true)
                .option("checkpointLocation", folder("checkpoint").toString())
                .trigger(Trigger.AvailableNow())
                .toTable("t");

        assertThatThrownBy(query::awaitTermination).hasStackTraceContaining("bad row");
        assertThat(version()).isZero();
    }

    @Test
    void mergeSchemaThroughAViewOfABranchWritesToThatBranch() throws Exception {
        assumeTrue(TestLine.SPARK_4, "Spark 3.5 checks the columns of a view before any rule sees them");
        sql("CREATE TABLE t AS SELECT 5 AS id");
        call("create_branch('t', 'b')");
        spark.read().option("branch", "b").table("t").createOrReplaceTempView("v");

        DataFrameWriterV2<Row> writer = sql("SELECT 6 AS id, 'k' AS x").writeTo("v");
        writer.option("mergeSchema", true);
        writer.append();

        assertThat(rows("SELECT * FROM t")).containsExactly("5,null");
        assertThat(rows("SELECT id FROM v")).containsExactly("5", "6");
        assertThat(call("verify('t')").count()).isZero();
    }

    @Test
    void aWriteMayNotNameAnotherBranchThanItsView() {
        assumeTrue(TestLine.SPARK_4, "Spark 3.5 does not write through views");
        sql("CREATE TABLE t AS SELECT 5 AS id");
        call("create_branch('t', 'b')");
        spark.read().option("branch", "b").table("t").createOrReplaceTempView("v");
        DataFrameWriterV2<Row> writer = sql("SELECT 6 AS id").writeTo("v");
        writer.option("branch", "main");

        assertThatThrownBy(writer::append).hasMessageContaining("VARVE_CONFLICTING_OPTIONS");
        assertThat(rows("SELECT * FROM t UNION ALL SELECT * FROM v")).containsExactly("5", "5");
    }

    @Test
    void twoWritersMayAddTheSameColumnButNotDifferentOnes() {
        sql("CREATE TABLE t AS SELECT 5 AS id");
        BiConsumer<String, String> race = (query, rival) -> {
            AtomicBoolean first = new AtomicBoolean(true);
            WatchedFiles.with(
                    (call, path, done) -> {
                        if (call.equals("create") && path.contains("/metadata/") && first.getAndSet(false)) {
                            CompletableFuture.runAsync(() -> append(rival, true), task -> new Thread(task).start())
                                    .join();
                        }
                    },
                    () -> append(query, true));
        };

        race.accept("SELECT 6 AS id, 'a' AS x", "SELECT 7 AS id, 'b' AS x");
        assertRefused(
                () -> race.accept("SELECT 8 AS id, 'c' AS x, 1 AS y", "SELECT 9 AS id, 'd' AS x, 2 AS z"),
                "VARVE_CONFLICT",
                "schema");

        assertThat(rows("SELECT * FROM t")).containsExactly("5,null,null", "6,a,null", "7,b,null", "9,d,2");
    }

    @Test
    void withoutTheExtensionMergeSchemaDoesNotRoundValuesAway() {
        useExtension(false);
        sql("CREATE TABLE t AS SELECT float(1) AS x");

        assertRefused(() -> append("SELECT 0.1d AS x", false), "VARVE_UNSUPPORTED_OPTION", "mergeSchema", "extension");
        append("SELECT float(2) AS x", false);

        assertThat(rows("SELECT * FROM t")).containsExactly("1.0", "2.0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMergeEvolvesTheSchemaWithItsRows(boolean extension) {
        assumeTrue(SparkVersions.isAtLeast("4.1"), "MERGE WITH SCHEMA EVOLUTION needs Spark 4.1");
        useExtension(extension);
        sql("CREATE TABLE t AS SELECT 0L AS id");
        String merge =
                "MERGE WITH SCHEMA EVOLUTION INTO t USING (%s) s ON t.id = s.id %s WHEN NOT MATCHED THEN INSERT *";

        assertThatThrownBy(() -> sql(merge.formatted(FAILING, "WHEN MATCHED THEN UPDATE SET *")))
                .hasStackTraceContaining("bad row");
        assertThat(rows("EXPLAIN " + merge.formatted(FAILING, ""))).hasSize(1);
        assertThat(version()).isZero();
        sql(merge.formatted("SELECT id, 'k' AS x FROM range(2)", "WHEN MATCHED THEN UPDATE SET *"));
        sql(merge.formatted("SELECT id, 'l' AS x, 1 AS y FROM range(3)", ""));

        assertThat(version()).isEqualTo(2);
        assertThat(rows("SELECT * FROM t")).containsExactly("0,k,null", "1,k,null", "2,l,1");
    }

    @Test
    void aMergeTakesASourceColumnThatIsNarrowerThanTheTables() {
        assumeTrue(SparkVersions.isAtLeast("4.1"), "MERGE WITH SCHEMA EVOLUTION needs Spark 4.1");
        sql("CREATE TABLE t AS SELECT 0L AS id, 1 AS n, named_struct('a', 1L) AS s");

        sql(
                "MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT int(id) AS id, 5000000000 AS n, named_struct('a', 2) AS s, 'k' AS x FROM range(2)) s ON t.id = s.id"
                        + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");

        assertThat(rows("SELECT id, typeof(id), n, s.a, x FROM t"))
                .containsExactly("0,bigint,5000000000,2,k", "1,bigint,5000000000,2,k");
    }

    @Test
    void aMergeWhoseEvolutionSparkWouldIgnoreIsRefused() {
        assumeTrue(spark.version().startsWith("4.0."), "Only Spark 4.0 parses the clause and ignores it");
        sql("CREATE TABLE t AS SELECT 0L AS id");

        for (String clauses : List.of("", "WHEN MATCHED THEN UPDATE SET * ")) {
            assertRefused(
                    () -> sql("MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 1L AS id, 'k' AS x) s ON t.id = s.id "
                            + clauses + "WHEN NOT MATCHED THEN INSERT *"),
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "ALTER TABLE");
        }
        assertThat(version()).isZero();
    }
}
