package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.operations.AlterTable;
import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.metadata.Features;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableVersion;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Declares constraints as properties, which every Spark line has. */
class ConstraintTest extends StreamTest {
    private static final String BROKEN = "VARVE_CHECK_CONSTRAINT_VIOLATION";
    private static final String INVALID = "VARVE_INVALID_CONSTRAINT";

    private void table() {
        sql("CREATE TABLE t TBLPROPERTIES ('check-constraint.ordered' = 'low < high', 'sort-order' = 'id')"
                + " AS SELECT id, 0 AS low, 10 AS high, 'x' AS note FROM range(0, 4, 1, 1)");
    }

    private void add(String name, String condition) {
        sql("ALTER TABLE t SET TBLPROPERTIES ('check-constraint." + name + "' = \"" + condition + "\")");
    }

    private void drop(String name) {
        sql("ALTER TABLE t UNSET TBLPROPERTIES IF EXISTS ('check-constraint." + name + "')");
    }

    private static String merge(String clauses) {
        return "MERGE INTO t USING (SELECT id FROM range(2, 5)) s ON t.id = s.id " + clauses;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noStatementWritesARowThatBreaksAConstraint(boolean extension) {
        useExtension(extension);
        table();
        for (String statement : List.of(
                "INSERT INTO t VALUES (5, 0, 1, ''), (6, 20, 10, '')",
                "INSERT OVERWRITE t VALUES (6, 20, 10, '')",
                "UPDATE t SET low = 20 WHERE id = 1",
                "UPDATE t SET low = 20",
                "UPDATE t SET id = 9, low = 20 WHERE id = 1",
                merge("WHEN MATCHED AND s.id = 2 THEN UPDATE SET note = 'y' WHEN MATCHED THEN UPDATE SET low = 20"),
                merge("WHEN NOT MATCHED THEN INSERT (id, low, high, note) VALUES (s.id, 20, 10, '')"),
                merge(
                        "WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, low, high, note) VALUES (s.id, 20, 10, '')"))) {
            assertRefused(() -> sql(statement), BROKEN, "low = 20, high = 10", "ordered CHECK (low < high)");
        }
        assertThat(version()).isZero();

        add("named", "note IS NOT NULL");
        run(
                "INSERT INTO t VALUES (5, NULL, 1, 'unknown')",
                "UPDATE t SET low = 9 WHERE id = 0",
                merge("WHEN MATCHED AND s.id = 2 THEN DELETE WHEN MATCHED THEN UPDATE SET high = 1"
                        + " WHEN NOT MATCHED THEN INSERT (id, low, high, note) VALUES (s.id, 1, 2, 'new')"),
                "DELETE FROM t WHERE id % 9 = 1");
        assertThat(rows("SELECT * FROM t")).containsExactly("0,9,10,x", "3,0,1,x", "4,1,2,new", "5,null,1,unknown");
        assertThat(about("SELECT columns[0], size(columns) FROM t.files WHERE kind = 'overlay'"))
                .containsExactly("high,1", "low,1");
    }

    @Test
    void writesByPathStreamsAndRollupsAreChecked() throws Exception {
        String path = folder("t").toString();
        sql("SELECT timestamp_seconds(0) AS ts, 1L AS n")
                .write()
                .format("varve")
                .partitionBy("`days(ts)`")
                .option("check-constraint.positive", "n > 0")
                .save(path);
        sql("CREATE TABLE bad PARTITIONED BY (days(ts)) AS SELECT timestamp_seconds(0) AS ts, -1L AS n");

        assertRefused(
                () -> spark.table("bad").write().format("varve").mode("append").save(path), BROKEN, "n = -1");
        assertRefused(
                () -> once(stream().table("bad"), "checkpoint")
                        .format("varve")
                        .start(path)
                        .awaitTermination(),
                BROKEN,
                "n = -1");
        assertRefused(
                () -> call("materialize('t', '" + namespace + ".bad', 'SELECT * FROM source')"), BROKEN, "n = -1");
        assertRefused(
                () -> spark.table("bad")
                        .write()
                        .format("varve")
                        .mode("append")
                        .option("check-constraint.positive", "n < 0")
                        .save(path),
                "VARVE_DEFINITION_MISMATCH",
                "n < 0");
        assertThat(rows("SELECT n FROM t")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"append", "complete"})
    void aRunningStreamWritesNoRowThatBreaksANewConstraint(String mode) throws Exception {
        run("CREATE TABLE source AS SELECT 1L AS n", "CREATE TABLE t (n BIGINT)");
        Dataset<Row> rows = stream().table("source");
        StreamingQuery query = (mode.equals("append") ? rows : rows.selectExpr("min(n) AS n"))
                .writeStream()
                .outputMode(mode)
                .option("checkpointLocation", folder("_checkpoint").toString())
                .toTable("t");
        try {
            query.processAllAvailable();
            add("positive", "n > 0");
            sql("INSERT INTO source VALUES (-1)");
            assertThatThrownBy(query::processAllAvailable).hasMessageContaining("positive CHECK (n > 0)");
        } finally {
            query.stop();
        }
        assertThat(rows("SELECT * FROM t")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anImportIsChecked(boolean copy) {
        table();
        sql("SELECT 7L AS id, 20 AS low, 10 AS high")
                .write()
                .partitionBy("high")
                .parquet(folder("_bad").toString());
        sql("SELECT 8L AS id, 1 AS low, 10 AS high")
                .write()
                .partitionBy("high")
                .parquet(folder("_good").toString());
        String arguments = "', copy => " + copy + ")";
        assertRefused(
                () -> call("add_files('t', '" + folder("_bad") + arguments),
                BROKEN,
                "Cannot import",
                "low = 20, high = 10");
        assertThat(folder("t/data").toFile().list((parent, name) -> name.endsWith(".parquet")))
                .hasSize(1);
        call("add_files('t', '" + folder("_good") + arguments);
        assertThat(rows("SELECT id FROM t WHERE id > 3")).containsExactly("8");
    }

    @Test
    void aNewConstraintMustHoldOnEveryBranchAndNoOlderSnapshotBringsBackARowThatBreaksIt() {
        run("CREATE TABLE t AS SELECT id, 1 AS n FROM range(0, 4, 1, 1)", "UPDATE t SET n = -1 WHERE id = 2");
        assertRefused(() -> add("positive", "n > 0"), BROKEN, "branch 'main'", "n = -1");
        sql("DELETE FROM t WHERE id = 2");
        call("create_branch('t', 'b')");
        sql("INSERT INTO " + namespace + ".t.branch_b VALUES (9, -9)");
        call("create_tag('t', 'bad', 4)");
        assertRefused(() -> add("positive", "n > 0"), BROKEN, "branch 'b'", "n = -9");
        call("delete_branch('t', 'b')");
        assertThat(store("t").latest().writerFeatures()).isEmpty();
        add("positive", "n > 0");

        assertRefused(() -> call("rollback_to_snapshot('t', 1)"), BROKEN, "snapshot 1", "n = -1");
        assertRefused(() -> call("create_branch('t', 'c', 1)"), BROKEN, "snapshot 1", "n = -1");
        assertRefused(() -> call("fast_forward('t', 'main', 'bad')"), BROKEN, "snapshot 4", "n = -9");
        call("create_tag('t', 'old', 1)");
        assertThat(rows("SELECT min(n) FROM t VERSION AS OF 'old'")).containsExactly("-1");
        call("create_branch('t', 'c', 0)");
        assertRefused(() -> sql("UPDATE " + namespace + ".t.branch_c SET n = 0"), BROKEN, "n = 0");
        call("rollback_to_snapshot('t', 0)");
        assertThat(rows("SELECT count(*), min(n) FROM t")).containsExactly("4,1");
    }

    @Test
    void replacingATableReplacesItsConstraintsAndARollbackRestoresThem() {
        table();
        assertThat(store("t").latest().writerFeatures()).containsExactly(Features.CHECK_CONSTRAINTS);
        sql("REPLACE TABLE t AS SELECT 20 AS low, 10 AS high");
        assertThat(store("t").latest().writerFeatures()).isEmpty();
        call("rollback_to_snapshot('t', 0)");
        assertThat(store("t").latest().writerFeatures()).containsExactly(Features.CHECK_CONSTRAINTS);
        assertRefused(() -> sql("UPDATE t SET high = 0"), BROKEN, "high = 0");
        drop("ORDERED");
        sql("UPDATE t SET high = 0");
        assertThat(store("t").latest().writerFeatures()).isEmpty();
    }

    @Test
    void aFieldThatAConstraintReadsKeepsItsNameAndType() {
        sql("CREATE TABLE t (n INT, s STRUCT<a INT, b INT>, whole STRUCT<c INT>, free INT)"
                + " TBLPROPERTIES ('check-constraint.c' = 'N > S.a AND hash(whole) <> 0')");
        for (String change : List.of(
                "RENAME COLUMN n TO m",
                "DROP COLUMN n",
                "ALTER COLUMN n TYPE BIGINT",
                "RENAME COLUMN s TO r",
                "DROP COLUMN s",
                "RENAME COLUMN s.a TO z",
                "DROP COLUMN s.a",
                "ALTER COLUMN s.a TYPE BIGINT",
                "ADD COLUMN whole.d INT")) {
            assertRefused(
                    () -> sql("ALTER TABLE t " + change),
                    "VARVE_INVALID_SCHEMA_CHANGE",
                    "the constraint c CHECK",
                    "Drop the constraint");
        }
        assertRefused(
                () -> sql("SELECT 1L AS n")
                        .writeTo("t")
                        .option("mergeSchema", "true")
                        .append(),
                "VARVE_INVALID_SCHEMA_CHANGE",
                "type of n");
        for (String change : List.of(
                "RENAME COLUMN s.b TO z",
                "ADD COLUMN s.first INT FIRST",
                "ALTER COLUMN whole.c COMMENT 'kept'",
                "ALTER COLUMN n AFTER free",
                "DROP COLUMN free")) {
            sql("ALTER TABLE t " + change);
        }
        sql("INSERT INTO t VALUES (struct(9, 1, 9), NULL, 2)");
        assertRefused(() -> sql("UPDATE t SET s.a = 2"), BROKEN, "n = 2");
    }

    @Test
    void aConditionMeansTheSameToEveryWriter() {
        spark.conf().set("spark.sql.session.timeZone", "Asia/Tokyo");
        sql("CREATE TABLE t (ts TIMESTAMP, code CHAR(3))");
        add("recent", "ts BETWEEN '2026-03-01' AND current_timestamp()");
        add("known", "code IN ('a', 'bb') AND length(code) = 3");
        useExtension(false);
        spark.udf().register("length", (UDF1<String, Integer>) text -> 0, DataTypes.IntegerType);
        sql("INSERT INTO t VALUES (TIMESTAMP '2026-02-28 15:00:00', 'a'), (current_timestamp(), 'bb')");
        assertRefused(() -> sql("INSERT INTO t VALUES (TIMESTAMP '2026-02-28 14:59:59', 'a')"), BROKEN, "recent");
        assertRefused(() -> sql("INSERT INTO t VALUES (current_timestamp() + INTERVAL 1 DAY, 'a')"), BROKEN, "recent");
        assertRefused(() -> sql("INSERT INTO t VALUES (NULL, 'b')"), BROKEN, "known");
        assertThat(number("SELECT count(*) FROM t")).isEqualTo(2);
    }

    @Test
    void aConditionThatAnotherWriterCouldNotEvaluateIsRefused() {
        sql("CREATE TABLE t (n INT)");
        spark.udf().register("mine", (UDF1<Integer, Boolean>) n -> true, DataTypes.BooleanType);
        assertRefused(() -> add("c", "mine(n)"), INVALID, "mine is not one of Spark's built-in functions");
        for (String condition :
                List.of("m > 0", "_row_id > 0", "n", "n > 0) OR (true", "sum(n) > 0", "hash(*) > 0", "")) {
            assertRefused(() -> add("c", condition), INVALID, "Cannot add the constraint c");
        }
        for (String condition : List.of("rand() > n", "n IN (SELECT 1)")) {
            assertRefused(() -> add("c", condition), "VARVE_INVALID_CONDITION", "subquery or is not deterministic");
        }
        assertRefused(() -> add("", "n > 0"), INVALID, "has no name");
        assertRefused(
                () -> sql("ALTER TABLE t SET TBLPROPERTIES ('check-constraints.c' = 'n > 0')"),
                "VARVE_UNKNOWN_PROPERTY",
                "check-constraint.c");
        assertThat(version()).isZero();
    }

    @Test
    void aWriterThatCannotEvaluateAConstraintWritesNoRow() {
        table();
        TableVersion base = store("t").latest();
        TableDefinition later = DefinitionEditor.of(base.definition())
                .addConstraint(new CheckConstraint("newer", "function_of_spark_9(id)", List.of(1), Map.of()))
                .build();
        Committer.commit(store("t"), base, new AlterTable(later), CommitContext.main());
        for (String statement : List.of("INSERT INTO t VALUES (5, 0, 1, '')", "UPDATE t SET id = 9")) {
            assertRefused(() -> sql(statement), INVALID, "cannot enforce the constraint newer", "function_of_spark_9");
        }
        sql("DELETE FROM t WHERE id % 9 = 1");
        assertThat(rows("SELECT id FROM t")).containsExactly("0", "2", "3");
    }

    @Test
    void showCreateTableKeepsTheConstraints() {
        table();
        String statement = rows("SHOW CREATE TABLE t").get(0);
        run("DROP TABLE t", statement);
        assertThat(rows("SHOW CREATE TABLE t")).containsExactly(statement);
        assertRefused(() -> sql("INSERT INTO t VALUES (6, 20, 10, '')"), BROKEN, "ordered");
    }

    /** Spark 4.1 wrote the table in the time zone Asia/Tokyo. */
    @Test
    void theGoldenTableIsReadAndItsConstraintsHold() throws Exception {
        FileUtils.copyDirectory(
                Path.of("src/test/resources/golden/check-constraints").toFile(),
                folder("t").toFile());
        assertThat(store("t").latest().writerFeatures()).containsExactly("check-constraints");
        assertRefused(() -> sql("UPDATE t SET span.low = 5"), BROKEN, "ordered CHECK (span.low < span.high)");
        assertRefused(() -> sql("UPDATE t SET ts = TIMESTAMP '2026-02-28 14:59:59'"), BROKEN, "recent");
        sql("UPDATE t SET ts = TIMESTAMP '2026-02-28 15:00:00' WHERE id = 1");
        assertThat(rows("SELECT id, string(ts), span.* FROM t"))
                .containsExactly("1,2026-02-28 15:00:00,1,2", "2,null,3,4");
    }
}
