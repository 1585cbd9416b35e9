package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Loads 24,000 rows over six days into a table whose fragments are so small that this counts as a large load. */
class LoadShuffleTest extends LakeTest {
    @BeforeEach
    void createTable() {
        sql(
                "CREATE TABLE t (id BIGINT, ts TIMESTAMP) PARTITIONED BY (days(ts)) TBLPROPERTIES ('target-fragment-size' = '256kb')");
    }

    /** The row with the number {@code position} in time. */
    private static String input(String position, int tasks) {
        return "SELECT id, timestamp_millis(21600 * (" + position + ")) AS ts FROM range(0, 24000, 1, " + tasks + ")";
    }

    private void assertLoad(String input, long shuffles, long sorts, long fragments) {
        Executed load = Executed.statement(spark, "INSERT OVERWRITE t " + input);

        assertThat(List.of(load.shuffles(), load.sorts())).as(input).containsExactly(shuffles, sorts);
        assertThat(about("SELECT count(*), count_if(sort_order IS NULL) FROM t.fragments"))
                .as(input)
                .containsExactly(fragments + ",0");
        assertSame("SELECT * FROM t", input);
    }

    @Test
    void onlyWhatTheInputNeedsIsDone() {
        assertLoad(input("id", 4), 0, 0, 8);
        assertLoad(input("id ^ 1", 4), 0, 1, 8);
        assertLoad(input("id * 7919 % 24000", 4), 1, 1, 6);
        assertLoad(input("id", 50), 1, 1, 6);
    }

    @Test
    void parquetFilesInOrderAreLoadedAsTheyAre() {
        String source = folder("_source").toString();
        sql(input("id", 3)).selectExpr("*", "md5(string(id)) AS unused").write().parquet(source);
        spark.read().parquet(source).createOrReplaceTempView("files");
        spark.conf().set("spark.sql.files.minPartitionNum", 3);

        assertLoad("SELECT id, ts FROM files WHERE id % 3 > 0", 0, 0, 6);
    }

    @Test
    void anInputThatMayDifferTheSecondTimeIsNotExamined() {
        Executed load = Executed.statement(spark, "INSERT INTO t " + input("id", 4) + " WHERE rand() < 0.99");

        assertThat(load.shuffles()).isEqualTo(1);
    }

    @Test
    void aGreatManySmallTasksAreCombined() {
        sql("REPLACE TABLE t (id BIGINT, ts TIMESTAMP) TBLPROPERTIES ('sort-order' = 'ts')");
        int cores = spark.sparkContext().defaultParallelism();

        assertLoad(input("id ^ 1", 300), 0, 1, cores);
        assertLoad("SELECT /*+ REPARTITION(101) */ * FROM (" + input("id", 1) + ")", 1, 1, cores);
        assertLoad(input("id", 60) + " UNION ALL " + input("-id", 60), 0, 1, cores);
        assertLoad(input("id", 5), 0, 1, 5);
    }

    @Test
    void aShuffleDealsBucketsOutEvenly() {
        sql(
                "REPLACE TABLE t (id BIGINT, ts TIMESTAMP) PARTITIONED BY (bucket(8, id)) TBLPROPERTIES ('target-fragment-size' = '256kb')");
        spark.conf().set("spark.sql.shuffle.partitions", 8);
        spark.conf().set("spark.sql.adaptive.coalescePartitions.enabled", false);

        Executed load = Executed.statement(spark, "INSERT INTO t " + input("id", 4));

        assertThat(load.shuffledBytesByTask()).hasSize(8).allMatch(bytes -> bytes > 0);
        assertSame("SELECT * FROM t", input("id", 4));
    }

    @Test
    void aKeyStaysUniqueAcrossTasks() {
        sql("ALTER TABLE t SET TBLPROPERTIES ('unique-key' = 'ts')");

        Executed load = Executed.statement(spark, "INSERT INTO t " + input("(id + 1) div 2 * 2", 4));

        assertThat(load.shuffles()).isZero();
        assertThat(rows("SELECT count(*), count(DISTINCT ts) FROM t")).containsExactly("12001,12001");
    }
}
