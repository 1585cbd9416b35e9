package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionStatementsTest extends LakeTest {
    private void table() {
        sql("CREATE TABLE t PARTITIONED BY (days(ts), n) AS SELECT id, timestamp_seconds((id - 2) * 43200) AS ts,"
                + " IF(id = 5, NULL, id % 2) AS n FROM range(0, 6, 1, 1)");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void partitionsAreShownDroppedAndTruncated(boolean extension) {
        useExtension(extension);
        spark.conf().set("spark.sql.session.timeZone", "Asia/Tokyo");
        table();
        assertThat(inOrder(sql("SHOW PARTITIONS t")))
                .containsExactly(
                        "ts_day=1969-12-31/n=0",
                        "ts_day=1969-12-31/n=1",
                        "ts_day=1970-01-01/n=0",
                        "ts_day=1970-01-01/n=1",
                        "ts_day=1970-01-02/n=0",
                        "ts_day=1970-01-02/n=null");
        assertThat(rows("SHOW PARTITIONS t PARTITION (N = 1)"))
                .containsExactly("ts_day=1969-12-31/n=1", "ts_day=1970-01-01/n=1");

        sql(
                "ALTER TABLE t DROP PARTITION (ts_day = '1969-12-31', n = 1), PARTITION (n = NULL, ts_day = DATE '1970-01-02')");
        assertThat(rows("SELECT id FROM t")).containsExactly("0", "2", "3", "4");
        run(
                "TRUNCATE TABLE t PARTITION (ts_day = '1970-01-01')",
                "TRUNCATE TABLE t PARTITION (ts_day = '1970-01-02', n = 0)");
        sql("ALTER TABLE t DROP IF EXISTS PARTITION (ts_day = '1970-01-02', n = 0)");
        assertThat(about("SELECT operation, deleted_rows FROM t.snapshots WHERE snapshot_id > 0"))
                .containsExactly("delete,1", "delete,2", "delete,2");

        run(
                "INSERT INTO t PARTITION (n = 7) VALUES (8, NULL)",
                "INSERT OVERWRITE t PARTITION (n = 0) VALUES (9, timestamp_seconds(0))");
        assertThat(rows("SHOW PARTITIONS t")).containsExactly("ts_day=1970-01-01/n=0", "ts_day=null/n=7");
    }

    @Test
    void whatCannotBeDoneToAPartitionIsRefused() {
        table();
        String present = "PARTITION (ts_day = '1970-01-01', n = 0)";
        String absent = "PARTITION (ts_day = '1980-01-01', n = 0)";
        String code = "VARVE_UNSUPPORTED_STATEMENT";
        assertRefused(() -> sql("ALTER TABLE t ADD " + absent), code, "Cannot add a partition", "add_files");
        assertRefused(() -> sql("ALTER TABLE t " + present + " RENAME TO " + absent), code, "Cannot rename", "UPDATE");
        assertRefused(() -> sql("ALTER TABLE t DROP " + present + " PURGE"), code, "Cannot purge", "call purge");
        assertRefused(
                () -> sql("TRUNCATE TABLE t PARTITION (ts_day = '1970-01')"),
                "VARVE_INVALID_PARTITION_KEY",
                "1970-01-01");
        assertThatThrownBy(() -> sql("ALTER TABLE t DROP " + absent)).hasMessageContaining("PARTITIONS_NOT_FOUND");
        assertThatThrownBy(() -> sql("TRUNCATE TABLE t PARTITION (n = 'text')"))
                .hasMessageContaining("CAST_INVALID_INPUT");
        assertThatThrownBy(() -> sql("TRUNCATE TABLE t PARTITION (id = 1)")).isInstanceOf(AnalysisException.class);
        assertThat(version()).isZero();
    }

    @Test
    void rowsOfAnEarlierPartitioningCountUnderThePresentOne() {
        table();
        call("set_partitioning('t', 'n')");
        assertThat(rows("SHOW PARTITIONS t")).containsExactly("n=0", "n=1", "n=null");
        sql("INSERT INTO t VALUES (6, timestamp_seconds(0), 1)");
        call("set_partitioning('t', 'months(ts), bucket(1, id)')");
        run(
                "INSERT INTO t VALUES (7, timestamp_seconds(-1), 1), (8, timestamp_seconds(9000000), 1)",
                "ALTER TABLE t DROP COLUMN n");
        assertThat(rows("SHOW PARTITIONS t"))
                .containsExactly(
                        "ts_month=1969-12/id_bucket=0", "ts_month=1970-01/id_bucket=0", "ts_month=1970-04/id_bucket=0");

        call("set_partitioning('t', 'id')");
        call("create_branch('t', 'b')");
        sql("ALTER TABLE " + namespace + ".t.branch_b DROP PARTITION (id = 7), PARTITION (id = 0)");
        assertThat(about("SHOW PARTITIONS t.branch_b")).hasSize(7).doesNotContain("id=0", "id=7");
        assertThat(rows("SHOW PARTITIONS t")).hasSize(9);
        sql("REPLACE TABLE t (other INT) PARTITIONED BY (other)");
        assertRefused(() -> about("SHOW PARTITIONS t.branch_b"), "VARVE_OUTDATED_BRANCH", "'b'");
    }

    @Test
    void aPartitionOfAnyTypeIsFoundByItsText() {
        run(
                "CREATE TABLE t (c CHAR(3), d DECIMAL(5, 2), f FLOAT, b BOOLEAN, ts TIMESTAMP, ts_hour DATE) PARTITIONED BY (c, d, f, b, hours(ts), ts_hour)",
                "INSERT INTO t VALUES ('a/', 1.5, 0.1, true, TIMESTAMP '2026-03-01 10:30', DATE '0001-01-01'), ('b', 1.5, 0.1, true, NULL, NULL)");
        assertThat(rows("SHOW PARTITIONS t PARTITION (c = 'a/')"))
                .containsExactly("c=a%2F /d=1.50/f=0.1/b=true/ts_hour_1004=2026-03-01T10/ts_hour=0001-01-01");
        sql(
                "ALTER TABLE t DROP PARTITION (c = 'a/', d = 1.5, f = 0.1, b = true, ts_hour_1004 = '2026-03-01T10', ts_hour = '0001-01-01')");
        assertThat(rows("SELECT c FROM t")).containsExactly("b  ");
    }
}
