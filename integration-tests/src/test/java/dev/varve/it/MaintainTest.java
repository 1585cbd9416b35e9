package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class MaintainTest extends MaintenanceTestBase {
    private List<String> maintain(String arguments) {
        return inOrder(call("maintain('t'" + arguments + ")").drop("size_bytes"));
    }

    @Test
    void doesWhatIsDueAndThenNothing() throws IOException {
        run(
                "CREATE TABLE t (id INT, ts TIMESTAMP) PARTITIONED BY (days(ts)) TBLPROPERTIES ('data-retention' = '30 days', 'history-retention' = '0')",
                "INSERT INTO t VALUES (1, timestamp'2001-01-01'), (2, timestamp'2999-01-01'), (3, NULL)",
                "INSERT INTO t VALUES (4, timestamp'2999-01-01')");
        Path stale = Files.writeString(folder("t").resolve("data/stale.parquet"), "x");
        Path fresh = Files.writeString(folder("t").resolve("data/fresh.parquet"), "x");
        Files.setLastModifiedTime(
                stale, java.nio.file.attribute.FileTime.from(Instant.now().minus(Duration.ofDays(4))));

        assertThat(maintain(", dry_run => true"))
                .containsExactly(
                        "data_retention,1,fragments",
                        "rewrite_data_files,2,compacted fragments",
                        "rewrite_manifests,2,manifests",
                        "expire_snapshots,2,versions",
                        "remove_orphan_files,1,files");
        assertThat(version()).isEqualTo(2);
        assertThat(stale).exists();

        assertThat(maintain(""))
                .extracting(step -> step.substring(0, step.indexOf(',')))
                .containsExactly(
                        "data_retention",
                        "rewrite_data_files",
                        "rewrite_manifests",
                        "expire_snapshots",
                        "remove_orphan_files");

        assertThat(rows("SELECT id FROM t")).containsExactly("2", "3", "4");
        assertThat(stale).doesNotExist();
        assertThat(fresh).exists();
        long version = version();
        assertThat(maintain("")).isEmpty();
        assertThat(version()).isEqualTo(version);
        assertSound();
    }

    @Test
    void dropsOldRowsFromFragmentsThatAlsoHoldNewOnesAndKeepsSpansThatHaveNotEnded() {
        run(
                "CREATE TABLE t (id INT, first DATE, last DATE) TBLPROPERTIES ('event-time-column' = 'first', 'event-end-time-column' = 'last', 'data-retention' = '1 day')",
                "INSERT INTO t SELECT /*+ COALESCE(1) */ * FROM VALUES (1, date'2001-01-01', NULL), (2, date'2001-01-01', date'2002-01-01'),"
                        + " (3, date'2001-01-01', date'2999-01-01'), (4, date'2999-01-01', NULL)");

        assertThat(maintain("")).startsWith("data_retention,1,fragments");

        assertThat(rows("SELECT id FROM t")).containsExactly("3", "4");
        assertThat(about("SELECT deleted_rows FROM t.snapshots WHERE operation = 'delete'"))
                .containsExactly("2");
    }

    @Test
    void expiryKeepsTagsAndBranchesReadable() {
        run("CREATE TABLE t AS SELECT 1 AS id");
        call("create_tag('t', 'first')");
        sql("INSERT OVERWRITE t VALUES (2)");
        call("create_branch('t', 'audit')");
        run("INSERT OVERWRITE t VALUES (3)", "INSERT OVERWRITE t VALUES (4)");
        UnaryOperator<String> expire = arguments -> rows(call("expire_snapshots('t'" + arguments + ")")
                        .select("expired_versions", "deleted_data_files", "oldest_version"))
                .get(0);

        assertThat(expire.apply("")).isEqualTo("0,0,0");
        assertThat(expire.apply(", timestamp'9999-01-01', dry_run => true")).isEqualTo("5,1,5");
        assertThat(expire.apply(", timestamp'9999-01-01', retain_last => 2")).isEqualTo("4,0,4");
        assertThat(expire.apply(", timestamp'9999-01-01'")).isEqualTo("1,1,5");

        assertThat(
                        rows(
                                "SELECT * FROM t VERSION AS OF 'first' UNION ALL SELECT * FROM t VERSION AS OF 'audit' UNION ALL SELECT * FROM t VERSION AS OF 5"))
                .containsExactly("1", "2", "4");
        assertRefused(() -> rows("SELECT * FROM t VERSION AS OF 4"), "VARVE_VERSION_EXPIRED", "version 5");
        assertRefused(() -> expire.apply(", retain_last => 0"), "VARVE_INVALID_ARGUMENT", "retain_last");
        assertNoOrphans();
    }

    @Test
    void refreshesExportsBeforeItExpires() {
        Path export = folder("export");
        run("CREATE TABLE t TBLPROPERTIES ('history-retention' = '0') AS SELECT 1 AS id");
        call("export_iceberg('t', '" + export + "')");
        Path first = files("true").get(0);
        sql("INSERT OVERWRITE t VALUES (2)");
        assertThat(maintain(", dry_run => true")).contains("refresh_exports,1,exports");

        assertThat(maintain("")).contains("refresh_exports,1,exports");

        assertThat(first).doesNotExist();
        assertThat(store().latest().exports().values())
                .containsExactly(store().latest().main());
    }
}
