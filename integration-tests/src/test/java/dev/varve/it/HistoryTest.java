package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HistoryTest extends LakeTest {
    @BeforeEach
    void threeVersions() {
        run(
                "CREATE TABLE t AS SELECT 1 AS id, 0 AS n",
                "INSERT INTO t VALUES (2, 0)",
                "UPDATE t SET n = 5 WHERE id = 1");
    }

    private String timeOf(int snapshot) {
        return about("SELECT committed_at FROM t.snapshots WHERE snapshot_id = " + snapshot)
                .get(0);
    }

    @Test
    void everyWayOfNamingAPastVersionReadsIt() {
        call("create_tag('t', 'audit', 1)");
        sql("ALTER TABLE t ADD COLUMN later INT");
        for (String clause :
                List.of("VERSION AS OF 1", "VERSION AS OF 'audit'", "TIMESTAMP AS OF '" + timeOf(1) + "'")) {
            assertThat(rows("SELECT * FROM t " + clause)).as(clause).containsExactly("1,0", "2,0");
        }
        Supplier<List<String>> byOption =
                () -> rows(spark.read().option("versionAsOf", 0).table("t"));
        if (TestLine.SPARK_4) {
            assertThat(byOption.get()).containsExactly("1,0");
        } else {
            assertRefused(byOption::get, "VARVE_UNSUPPORTED_OPTION", "VERSION AS OF");
        }
        assertThat(rows(spark.read()
                        .format("varve")
                        .option("timestampAsOf", timeOf(0))
                        .load(folder("t").toString())))
                .containsExactly("1,0");
        assertRefused(() -> sql("SELECT * FROM t VERSION AS OF 9"), "VARVE_NO_SUCH_VERSION", "0 to 4");
        assertRefused(
                () -> sql("SELECT * FROM t TIMESTAMP AS OF '2001-01-01'"), "VARVE_NO_SUCH_VERSION", "did not exist");
        assertRefused(
                () -> sql("DELETE FROM " + namespace + ".t.branch_audit"),
                "VARVE_READ_ONLY",
                "Cannot write to a past version or a tag of lake." + namespace + ".t",
                "or to a branch");
    }

    @Test
    void systemTablesDescribeTheCommits() {
        assertThat(
                        about(
                                "SELECT snapshot_id, parent_id, operation, added_rows, updated_rows, total_rows, concat_ws('', changed_columns), application_id LIKE 'local%' FROM t.snapshots"))
                .containsExactly("0,null,create,1,0,1,,true", "1,0,append,1,0,2,,true", "2,1,update,0,1,2,n,true");
        assertThat(about("SELECT content, added_snapshot_id FROM t.manifests"))
                .containsExactly("changes,2", "data,0", "data,1");
        assertThat(about("SELECT name, type, snapshot_id FROM t.refs")).containsExactly("main,BRANCH,2");
    }

    @Test
    void aBranchIsWrittenAuditedAndPublished() throws Exception {
        String branch = namespace + ".t.branch_next";
        call("create_branch('t', 'next')");
        run(
                "INSERT INTO " + branch + " VALUES (3, 0)",
                "UPDATE " + branch + " SET n = 9 WHERE id = 2",
                "DELETE FROM " + branch + " WHERE id = 1");
        sql("SELECT 4 AS id, 0 AS n").writeTo("t").option("branch", "next").append();
        assertThat(rows("SELECT * FROM t")).containsExactly("1,5", "2,0");
        assertThat(rows(spark.read().option("branch", "next").table("t"))).containsExactly("2,9", "3,0", "4,0");

        call("fast_forward('t', 'main', 'next')");
        assertThat(about("SELECT id, n, _change_type FROM t.changes WHERE _commit_version = 8"))
                .containsExactly(
                        "1,5,delete", "2,0,update_preimage", "2,9,update_postimage", "3,0,insert", "4,0,insert");
        run("INSERT INTO t VALUES (5, 0)", "INSERT INTO " + branch + " VALUES (6, 0)");
        assertRefused(
                () -> call("fast_forward('t', 'main', 'next')"), "VARVE_NOT_FAST_FORWARD", "commits that 'next' lacks");
        call("delete_branch('t', 'next')");
        assertThat(rows("SELECT id FROM t")).containsExactly("2", "3", "4", "5");
    }

    @Test
    void aRollbackIsANewCommitAndADryRunListsWhatItWouldDiscard() {
        assertThat(rows(call("rollback_to_snapshot(table => 't', snapshot_id => 0, dry_run => true)")
                        .select("discarded_snapshot_id", "operation")))
                .containsExactly("1,append", "2,update");
        assertThat(version()).isEqualTo(2);
        call("rollback_to_timestamp('t', TIMESTAMP '" + timeOf(1) + "')");
        assertThat(rows("SELECT * FROM t")).containsExactly("1,0", "2,0");
        assertThat(rows("SELECT * FROM t VERSION AS OF 2")).containsExactly("1,5", "2,0");
        assertThat(about("SELECT n, _change_type FROM t.changes WHERE _commit_version = 3"))
                .containsExactly("0,update_postimage", "5,update_preimage");
    }

    @Test
    void deletingABranchDeletesItsRowsInItsChangeFeed() {
        Stream.of("create", "delete", "create").forEach(verb -> call(verb + "_branch('t', 'next')"));
        assertThat(rows(spark.read()
                        .option("branch", "next")
                        .table(namespace + ".t.changes")
                        .where("id = 1")
                        .select("_commit_version", "_change_type")))
                .containsExactly("3,insert", "4,delete", "5,insert");
    }

    @Test
    void historyListsTheMovesOfABranchAndMarksThoseThatWereUndone() {

        call("rollback_to_snapshot('t', 1)");
        call("create_branch('t', 'b')");
        sql("INSERT INTO " + namespace + ".t.branch_b VALUES (5, 0)");
        call("fast_forward('t', 'main', 'b')");
        String columns = "version, snapshot_id, parent_id, is_current_ancestor, operation, total_rows";
        assertThat(about("SELECT " + columns + " FROM t.history"))
                .containsExactly(
                        "0,0,null,true,create,1",
                        "1,1,0,true,append,2",
                        "2,2,1,false,update,2",
                        "3,3,2,true,rollback,2",
                        "6,5,3,true,fast_forward,3");
        assertThat(rows(spark.read()
                        .option("branch", "b")
                        .table(namespace + ".t.history")
                        .select("version", "snapshot_id")))
                .containsExactly("4,3", "5,5");
        String published = about("SELECT string(made_current_at) FROM t.history WHERE version = 6")
                .get(0);
        assertThat(rows("SELECT id FROM t TIMESTAMP AS OF '" + published + "'")).containsExactly("1", "2", "5");

        call("expire_snapshots('t', TIMESTAMP '2999-01-01')");
        assertThat(about("SELECT snapshot_id, is_current_ancestor FROM t.history"))
                .containsExactly("5,true");
        sql("CREATE TABLE history AS SELECT 7 AS id");
        assertThat(rows("SELECT * FROM lake." + namespace + ".history")).containsExactly("7");
    }
}
