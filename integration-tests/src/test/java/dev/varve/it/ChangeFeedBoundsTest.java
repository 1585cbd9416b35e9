package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.DataFrameReader;
import org.junit.jupiter.api.Test;

/** Which versions a read of the change feed covers. */
class ChangeFeedBoundsTest extends StreamTest {
    private List<String> changes(String condition) {
        return about("SELECT id, _change_type, _commit_version FROM t.changes WHERE " + condition);
    }

    private DataFrameReader from(long version) {
        return spark.read().option("startingVersion", version);
    }

    @Test
    void settingTheTimeColumnsOfAnEmptyTableDoesNotBreakItsFeed() throws Exception {
        sql("CREATE TABLE t (id INT, ts TIMESTAMP)");
        assertThat(drain(stream().table("t").select("id"), "a")).isEmpty();
        run(
                "ALTER TABLE t SET TBLPROPERTIES (team = 'x')",
                "ALTER TABLE t SET TBLPROPERTIES ('event-time-column' = 'ts')",
                "INSERT INTO t VALUES (1, now())");

        assertThat(changes("true")).containsExactly("1,insert,3");
        assertThat(changes("_commit_version >= 0")).containsExactly("1,insert,3");
        assertThat(drain(stream().table("t").select("id"), "a")).containsExactly("1");
    }

    @Test
    void withNoLowerBoundTheFeedStartsAtTheOldestReadableVersionAndAnExpiredBoundFails() {
        run(
                "CREATE TABLE t AS SELECT 0 AS id",
                "INSERT INTO t VALUES (1)",
                "INSERT INTO t VALUES (2)",
                "INSERT INTO t VALUES (3)");
        List<String> times = about("SELECT string(committed_at) FROM t.snapshots");
        call("expire_snapshots(table => 't', older_than => now(), retain_last => 2)");
        assertThat(store("t").floor()).isEqualTo(2);

        for (String condition : List.of(
                "true",
                "id > 0",
                "_commit_version <= 3",
                "_commit_version > 2",
                "_commit_timestamp > '" + times.get(2) + "'")) {
            assertThat(changes(condition)).as(condition).containsExactly("3,insert,3");
        }
        for (String condition : List.of(
                "_commit_version >= 0",
                "_commit_version > 1",
                "_commit_version IN (1, 3)",
                "_commit_version <= 2",
                "_commit_version >= id",
                "_commit_timestamp >= '" + times.get(1) + "'")) {
            assertRefused(() -> changes(condition), "VARVE_VERSION_EXPIRED", "expired");
        }
        assertRefused(() -> rows(from(0).table(namespace + ".t.changes")), "VARVE_VERSION_EXPIRED", "expired");
        assertRefused(
                () -> rows(spark.read().option("endingVersion", 1).table(namespace + ".t.changes")),
                "VARVE_VERSION_EXPIRED",
                "expired");
    }

    @Test
    void theFeedOfAReplacedTableBeginsWithItsNewRows() throws Exception {
        sql("CREATE TABLE t AS SELECT 0 AS id");
        drain(stream().table(namespace + ".t.changes"), "a");
        sql("CREATE OR REPLACE TABLE t AS SELECT 'new' AS id");

        assertThat(changes("_commit_version = 1")).containsExactly("new,insert,1");
        assertThat(changes("true")).containsExactly("new,insert,1");
        assertRefused(() -> changes("_commit_version >= 0"), "VARVE_SCHEMA_CHANGED", "replaced");
        assertRefused(
                () -> drain(stream().table(namespace + ".t.changes"), "a"), "VARVE_SCHEMA_CHANGED", "new checkpoint");
    }

    @Test
    void aBatchOfChangesRefusesAnOrder() {
        sql("CREATE TABLE t AS SELECT 0 AS id");
        for (String option : List.of("ordered", "withEventTimeOrder")) {
            assertRefused(
                    () -> rows(spark.read().option(option, true).table(namespace + ".t.changes")),
                    "VARVE_UNSUPPORTED_OPTION",
                    option);
        }
    }

    @Test
    void theFilesThatTheFeedOpensGrowInStepWithTheDeletes() {
        sql("CREATE OR REPLACE TABLE deleted AS SELECT /*+ COALESCE(1) */ id FROM range(1000)");
        IntStream.range(0, 12).forEach(id -> sql("DELETE FROM deleted WHERE id = " + id));

        List<String> calls = WatchedFiles.calls(
                () -> assertThat(rows("SELECT id FROM " + namespace + ".deleted.changes WHERE _commit_version > 0"))
                        .hasSize(12));

        assertThat(calls).filteredOn(call -> call.matches("open .*/data/.*")).hasSize(2 * 12);
    }
}
