package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;

/** Streams into tables with a unique key. */
class KeyedStreamTest extends StreamTest {
    @Test
    void anAggregateInUpdateModeNeedsAKeyThatReplaces() throws Exception {
        run(
                "CREATE TABLE source AS SELECT id % 3 AS k FROM range(5)",
                "CREATE TABLE t (k BIGINT, count BIGINT) TBLPROPERTIES ('unique-key' = 'k')",
                "CREATE TABLE plain (k BIGINT, count BIGINT)");
        Dataset<Row> counts = stream().table("source").groupBy("k").count();

        once(counts, "t").outputMode("update").toTable("t").awaitTermination();
        sql("INSERT INTO source VALUES (2), (7)");
        once(counts, "t").outputMode("update").toTable("t").awaitTermination();

        assertThat(rows("TABLE t")).containsExactly("0,2", "1,2", "2,2", "7,1");
        assertThatThrownBy(() -> once(counts, "plain")
                        .outputMode("update")
                        .toTable("plain")
                        .awaitTermination())
                .hasStackTraceContaining("Update mode");
    }

    @Test
    void aStreamToAPathCreatesTheKeyAndGoesOnAfterColumnsChange() throws Exception {
        sql("CREATE TABLE source AS SELECT int(id % 2) AS id, timestamp_seconds(0) AS ts, 1 AS n FROM range(4)");
        DataStreamWriter<Row> writer = stream()
                .table("source")
                .writeStream()
                .format("varve")
                .partitionBy("`days(ts)`")
                .option("unique-key", "ts, id")
                .option("userMetadata", "from a stream")
                .option("checkpointLocation", folder("_checkpoint").toString());
        writer.trigger(Trigger.AvailableNow()).start(folder("t").toString()).awaitTermination();

        // A stream to a table that exists keeps the columns that the table had at its start.
        StreamingQuery query =
                writer.trigger(Trigger.ProcessingTime(0)).start(folder("t").toString());
        try {
            query.processAllAvailable();
            run(
                    "ALTER TABLE t ALTER COLUMN id TYPE BIGINT",
                    "ALTER TABLE t ADD COLUMN later INT",
                    "INSERT INTO source VALUES (1, timestamp_seconds(0), 2), (5, NULL, 2)");
            query.processAllAvailable();
        } finally {
            query.stop();
        }

        assertThat(rows("SELECT id, n FROM t")).containsExactly("0,1", "1,2", "5,2");
        assertThat(about("SELECT operation FROM t.snapshots WHERE user_metadata = 'from a stream'"))
                .containsExactly("append", "merge");
    }

    @Test
    void aBatchThatRunsAgainIsNotRefusedAsItsOwnDuplicate() throws Exception {
        run(
                "CREATE TABLE source AS SELECT 1 AS id",
                "CREATE TABLE t (id INT) TBLPROPERTIES ('unique-key' = 'id', 'on-duplicate' = 'fail')");
        once(stream().table("source"), "c").toTable("t").awaitTermination();
        FileUtils.cleanDirectory(folder("_c").resolve("commits").toFile());

        once(stream().table("source"), "c").toTable("t").awaitTermination();

        assertThat(rows("TABLE t")).containsExactly("1");
    }
}
