package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.commons.lang3.function.Failable;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A MERGE reads, and conflicts within, only the times that its source has. */
class MergeBoundsTest extends MaintenanceTestBase {
    private static final String SOURCE =
            "(SELECT id, timestamp_seconds(id * 864) AS ts, 1 AS n FROM VALUES (150L), (151L), (950L), (2000L) AS v(id))";
    private static final String ON = " ON t.id = s.id AND t.ts = s.ts ";
    private static final String UPSERT = "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

    /** Ten days of a hundred rows. */
    private void create(String table) {
        sql(
                "CREATE TABLE " + table
                        + " PARTITIONED BY (days(ts)) AS SELECT id, timestamp_seconds(id * 864) AS ts, 0 AS n FROM range(1000)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        t.ts = s.ts                  | WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *                                         | 2
        s.ts <=> t.ts                | WHEN MATCHED THEN DELETE                                                                              | 2
        t.ts = s.ts                  | WHEN NOT MATCHED THEN INSERT *                                                                        | 2
        t.ts = s.ts                  | WHEN NOT MATCHED AND s.id < 0 THEN INSERT * WHEN NOT MATCHED THEN INSERT *                            | 2
        t.ts >= s.ts - INTERVAL 1 HOUR | WHEN MATCHED THEN UPDATE SET n = 2                                                                  | 9
        t.ts = s.ts                  | WHEN MATCHED THEN UPDATE SET n = 2 WHEN NOT MATCHED BY SOURCE AND t.ts < '1970-01-02' AND 5 / t.id > 0 THEN DELETE | 3
        t.ts = s.ts                  | WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE THEN UPDATE SET n = 3                       | 10
        (t.ts = s.ts OR t.n = 0)     | WHEN MATCHED THEN UPDATE SET n = 2                                                                    | 10
        """)
    void theTargetIsReadOnlyWhereTheSourceCanMatch(String on, String clauses, int fragments) {
        spark.conf().set("spark.sql.ansi.enabled", false);
        spark.conf().set("spark.sql.optimizer.dynamicPartitionPruning.enabled", false);
        create("t");
        create("unbounded");
        String merge = "MERGE INTO %s AS t USING " + SOURCE + " s ON t.id = s.id AND " + on + " " + clauses;

        List<String> stored = files("true").stream().map(file -> "open " + file).toList();
        assertThat(WatchedFiles.calls(() -> sql(merge.formatted("t"))).stream()
                        .filter(stored::contains)
                        .distinct())
                .hasSize(fragments);
        spark.conf().set("spark.varve.pushdown.enabled", false);
        sql(merge.formatted("unbounded"));

        assertThat(rows("TABLE t")).isEqualTo(rows("TABLE unbounded"));
    }

    @Test
    void itConflictsOnlyWithCommitsWithinItsBounds() {
        create("t");
        Runnable merge = () -> sql("MERGE INTO t USING " + SOURCE + " s" + ON
                + "WHEN MATCHED THEN UPDATE SET n = t.n + 1 WHEN NOT MATCHED THEN INSERT *");

        assertRefused(
                () -> race(
                        merge, "metadata", () -> sql("INSERT INTO t VALUES (2000, timestamp_seconds(2000 * 864), 5)")),
                "VARVE_CONFLICT",
                "could match");
        race(
                merge,
                "metadata",
                () -> run(
                        "INSERT INTO t VALUES (500, timestamp_seconds(500 * 864), 0)",
                        "UPDATE t SET id = -id WHERE id = 400"));

        assertThat(rows("SELECT id, n FROM t WHERE n > 0")).containsExactly("150,1", "151,1", "2000,6", "950,1");
    }

    @Test
    void theSourceRunsOnceAndNotForExplainAndItsRowsAreLetGo() {
        create("t");
        LongAccumulator calls = spark.sparkContext().longAccumulator();
        spark.udf()
                .register(
                        "counted",
                        (UDF1<Long, Long>) id -> {
                            calls.add(1);
                            return id;
                        },
                        DataTypes.LongType);
        String merge =
                "MERGE INTO t USING (SELECT id, timestamp_seconds(id * 864) AS ts, 1 AS n FROM (SELECT counted(id) AS id FROM range(0, 3000, 1, 2) GROUP BY 1)) s"
                        + ON + UPSERT;
        int kept = spark.sparkContext().getPersistentRDDs().size();

        sql("EXPLAIN " + merge).collect();
        assertThat(calls.value()).isZero();
        sql(merge);

        assertThat(calls.value()).isEqualTo(3000);
        assertThat(rows("SELECT count(*), sum(n) FROM t")).containsExactly("3000,3000");
        Failable.run(() -> spark.sparkContext().listenerBus().waitUntilEmpty());
        assertThat(spark.sparkContext().getPersistentRDDs().size()).isLessThanOrEqualTo(kept);
    }

    @Test
    void nullsCastsAndAnEmptySourceMatchAsWithoutBounds() {
        sql("CREATE TABLE t PARTITIONED BY (p) AS SELECT nullif(int(id), 3) AS p, 0 AS n FROM range(5)");
        String merge =
                "MERGE INTO t USING (SELECT * FROM VALUES (1L), (NULL), (9999999999L) AS v(p) WHERE %s) s ON t.p %s s.p WHEN MATCHED THEN UPDATE SET n = n + 1";

        run(merge.formatted("true", "="), merge.formatted("true", "<=>"), merge.formatted("hash(p) = 0", "<=>"));

        assertThat(rows("SELECT * FROM t WHERE n > 0")).containsExactly("1,2", "null,1");
    }
}
