package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.operations.Rollback;
import dev.varve.internal.spark.session.Commits;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Exports that follow each commit. */
class LiveExportTest extends ExportingTest {
    @BeforeEach
    void createTable() {
        sql("CREATE TABLE t PARTITIONED BY (part) TBLPROPERTIES (" + LIVE
                + ") AS SELECT id, id % 2 AS part, 0 AS n FROM range(0, 40, 1, 1)");
        // Without the layer that keeps checksums, Iceberg's writes are watched too.
        spark.conf().set("fs.file.impl", WatchedFiles.class.getName());
        spark.conf().set("fs.file.impl.disable.cache", "true");
        export("");
    }

    private void assertCurrent() {
        assertThat(recordsOfExport()).isEqualTo(rows("SELECT * FROM t"));
    }

    private void assertFollows(String operation, Runnable change) {
        change.run();
        assertCurrent();
        assertThat(iceberg().currentSnapshot().operation()).isEqualTo(operation);
        assertThat(iceberg().currentSnapshot().summary())
                .containsEntry(
                        "varve.snapshot-id", Long.toString(state().snapshot().id()));
    }

    /** Runs an action while {@code hook} sees each file that is about to be created in the export's folder. */
    private void watchingExport(WatchedFiles.Hook hook, Runnable action) {
        WatchedFiles.with(
                (call, path, done) -> {
                    if (!done && call.equals("create") && path.startsWith(location.toString())) {
                        hook.at(call, path, false);
                    }
                },
                action);
    }

    /** Commits a change of nothing but a property, which is the cheapest commit that makes a snapshot. */
    private void touch(int number) {
        sql("ALTER TABLE t SET TBLPROPERTIES ('note' = '" + number + "')");
    }

    @Test
    void theExportFollowsEveryKindOfCommit() {
        long first = state().snapshot().id();
        assertFollows("append", () -> sql("INSERT INTO t VALUES (40, 0, 0)"));
        assertFollows("overwrite", () -> sql("UPDATE t SET n = 1 WHERE id = 2"));
        assertFollows("delete", () -> sql("DELETE FROM t WHERE id = 3"));
        assertFollows(
                "overwrite",
                () -> sql(
                        "MERGE INTO t USING (SELECT explode(array(2, 5, 41)) AS id) s ON t.id = s.id WHEN MATCHED AND s.id = 2 THEN"
                                + " UPDATE SET part = 7 WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, part, n) VALUES (s.id, 1, 1)"));
        assertFollows("replace", () -> call("rewrite_data_files(table => 't', force => true)"));
        assertFollows("append", () -> sql("ALTER TABLE t ADD COLUMN later STRING"));
        assertFollows("overwrite", () -> sql("INSERT INTO t REPLACE WHERE part = 1 SELECT 50, 1, 0, 'x'"));
        assertFollows("overwrite", () -> call("rollback_to_snapshot('t', " + first + ")"));
        assertFollows("append", () -> sql("CREATE OR REPLACE TABLE t AS SELECT 'x' AS other"));
        assertFollows("overwrite", () -> sql("TRUNCATE TABLE t"));

        sql("ALTER TABLE t SET TBLPROPERTIES ('export-refresh' = 'manual')");
        sql("INSERT INTO t VALUES ('y')");
        assertThat(recordsOfExport()).isEmpty();
        assertFollows("append", () -> sql("ALTER TABLE t SET TBLPROPERTIES (" + LIVE + ")"));
    }

    @Test
    void aBranchReachesTheExportOnlyWhenItIsPublished() {
        long shown = iceberg().currentSnapshot().snapshotId();
        call("create_branch('t', 'next')");
        sql("UPDATE " + namespace + ".t.branch_next SET n = 9 WHERE id = 4");
        assertThat(iceberg().currentSnapshot().snapshotId()).isEqualTo(shown);
        assertFollows("overwrite", () -> call("fast_forward('t', 'main', 'next')"));
        assertThat(recordsOfExport()).contains("4,0,9");
    }

    @Test
    void eachBatchOfAStreamIsExportedAndStreamsPassOverThePins() throws Exception {
        run("CREATE TABLE source TBLPROPERTIES (" + LIVE + ") AS SELECT 100L AS id, 0L AS part, 0 AS n");
        call("export_iceberg('" + namespace + ".source', '" + folder("_export") + "')");
        sql("INSERT INTO source VALUES (101, 0, 0)");
        for (int id = 102; id < 104; id++) {
            spark.readStream()
                    .option("maxFilesPerTrigger", 1)
                    .table("source")
                    .writeStream()
                    .trigger(Trigger.AvailableNow())
                    .option("checkpointLocation", folder("_checkpoint").toString())
                    .toTable("t")
                    .awaitTermination();
            sql("INSERT INTO source VALUES (" + id + ", 0, 0)");
        }
        assertCurrent();
        assertThat(recordsOfExport()).hasSize(43);
        assertThat(iceberg().snapshots()).hasSize(4);
    }

    @Test
    void aCommitCostsOneMoreVersionAndReadsNoOldManifestList() {
        long before = version();
        for (int i = 0; i < 12; i++) {
            touch(i);
        }
        sql("UPDATE t SET n = 1 WHERE id = 2");
        List<String> calls = WatchedFiles.calls(() -> sql("INSERT INTO t VALUES (40, 0, 0)"));

        assertThat(version()).isEqualTo(before + 2 * 14);
        assertThat(pinned()).hasSize(2);
        assertThat(listed("metadata"))
                .filteredOn(name -> name.endsWith(".metadata.json"))
                .hasSize(11);
        assertThat(calls).noneMatch(call -> call.startsWith("list " + location));
        assertThat(calls.stream()
                        .filter(call -> call.startsWith("open " + location) && call.endsWith(".avro"))
                        .distinct())
                .hasSizeBetween(1, 2)
                .allMatch(call -> call.contains("/snap-"));
    }

    @Test
    void onePinProtectsTheEarlierSnapshotsOfItsSeries() {
        long tagged = iceberg().currentSnapshot().snapshotId();
        List<String> taggedRows = recordsOfExport();
        iceberg().manageSnapshots().createTag("audit", tagged).commit();
        run("DELETE FROM t WHERE id = 3", "INSERT INTO t VALUES (40, 0, 0)");
        long lastOfSeries = state().snapshot().id();
        run("INSERT OVERWRITE t VALUES (7, 1, 7)", "ALTER TABLE t SET TBLPROPERTIES ('history-retention' = '0')");
        call("maintain('t')");
        call("remove_orphan_files('t', now())");

        assertThat(pinned()).containsExactly(lastOfSeries, state().snapshot().id());
        assertThat(rows(spark.read()
                        .format("iceberg")
                        .option("versionAsOf", tagged)
                        .load(exportedPath())))
                .isEqualTo(taggedRows);
        assertThat(rows(call("verify('t')"))).isEmpty();
    }

    @Test
    void commitsCleanTheExportUp() {
        sql("ALTER TABLE t SET TBLPROPERTIES ('history-retention' = '0')");
        run("UPDATE t SET n = 1 WHERE id = 2", "UPDATE t SET n = 2 WHERE id = 2");
        assertThat(listed("data")).hasSize(2);
        assertThat(rows(call("purge('t')").where("kind = 'export'"))).isEmpty();
        assertThat(listed("data")).isEmpty();
        assertThat(iceberg().snapshots()).hasSize(1);
        assertThat(pinned()).containsExactly(state().snapshot().id());
        assertCurrent();
    }

    @Test
    void purgeReportsTheSnapshotsThatStillHoldErasedValues() {
        sql("DELETE FROM t WHERE id = 2");
        assertThat(rows(call("purge('t')").where("kind = 'export'"))).isNotEmpty();
        assertCurrent();
    }

    @Test
    void aRefreshCutShortAtAnyWriteFailsNoCommitAndTheNextCommitCatchesUp() {
        int crashes = 0;
        for (boolean crashed = true; crashed; crashes++) {
            List<String> before = recordsOfExport();
            AtomicInteger left = new AtomicInteger(crashes);
            String update = "UPDATE t SET n = 1 WHERE id = " + crashes;
            watchingExport(
                    (call, path, done) -> {
                        if (left.decrementAndGet() < 0) {
                            throw new IOException("the power is off");
                        }
                    },
                    () -> sql(update));
            crashed = left.get() < 0;
            List<String> after = rows("SELECT * FROM t");
            assertThat(after).isNotEqualTo(before);
            assertThat(recordsOfExport()).isIn(before, after);
            touch(crashes);
            assertThat(recordsOfExport()).isEqualTo(after);
        }
        assertThat(crashes).isGreaterThan(5);
    }

    @Test
    void anErrorInOneExportHarmsNeitherTheCommitNorAStaleReader() {
        List<String> before = recordsOfExport();
        watchingExport(
                (call, path, done) -> {
                    throw new OutOfMemoryError("in the refresh");
                },
                () -> sql("INSERT OVERWRITE t VALUES (7, 1, 7)"));
        call("expire_snapshots('t', now())");
        call("remove_orphan_files('t', now())");
        assertThat(rows("SELECT * FROM t")).containsExactly("7,1,7");
        assertThat(recordsOfExport()).isEqualTo(before);
        export("");
        assertCurrent();
    }

    @Test
    void anExportThatKeepsFailingHoldsUpNoOtherAndPilesUpNoPins() {
        String other = "ice." + namespace + ".e";
        call("export_iceberg(table => 't', target_table => '" + other + "')");
        WatchedFiles.Hook readOnly = (call, path, done) -> {
            throw new IOException("permission denied");
        };
        watchingExport(readOnly, () -> sql("DELETE FROM t WHERE part = 1"));
        assertThat(rows("SELECT * FROM " + other)).hasSize(20);
        call("drop_export(table => 't', target_table => '" + other + "')");

        watchingExport(readOnly, () -> IntStream.range(0, 34).forEach(this::touch));
        assertThat(pinned()).hasSize(33);
        touch(-1);
        assertThat(pinned()).hasSize(2);
        assertCurrent();
    }

    @Test
    void aWriterThatIsOvertakenAtItsLastStepOverwritesNothing() {
        SparkSession other = otherSession();
        AtomicBoolean first = new AtomicBoolean(true);
        watchingExport(
                (call, path, done) -> {
                    if (path.contains(".metadata.json") && first.getAndSet(false)) {
                        CompletableFuture.runAsync(() -> other.sql("DELETE FROM t WHERE id = 4"))
                                .join();
                    }
                },
                () -> sql("UPDATE t SET n = 1 WHERE id = 2"));
        assertThat(first).isFalse();
        assertThat(iceberg().snapshots()).hasSize(2);
        assertThat(recordsOfExport()).hasSize(39).contains("2,0,1");
    }

    @Test
    void concurrentWritersEachFindTheirRowsInTheExport() {
        sql("ALTER TABLE t SET TBLPROPERTIES ('history-retention' = '0')");
        ExecutorService threads = Executors.newFixedThreadPool(3);
        try {
            IntStream.range(0, 3)
                    .mapToObj(writer -> CompletableFuture.runAsync(
                            () -> {
                                SparkSession session = otherSession();
                                for (int id = 100 + 10 * writer; id % 10 < 4; id++) {
                                    session.sql("INSERT INTO t VALUES (" + id + ", 0, 0)");
                                    long mine = 40L + id % 10 + 1;
                                    assertThat(Long.parseLong(iceberg()
                                                    .currentSnapshot()
                                                    .summary()
                                                    .get("total-records")))
                                            .isGreaterThanOrEqualTo(mine);
                                }
                            },
                            threads))
                    .toList()
                    .forEach(CompletableFuture::join);
        } finally {
            threads.shutdown();
        }
        assertCurrent();
        assertThat(recordsOfExport()).hasSize(52);
    }

    @Test
    void aCommitDoesNotBringBackADroppedExport() throws IOException {
        AtomicBoolean first = new AtomicBoolean(true);
        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("open") && path.contains("/snap-") && first.getAndSet(false)) {
                        call("drop_export(table => 't', release_only => true)");
                    }
                },
                () -> sql("INSERT INTO t VALUES (40, 0, 0)"));
        assertThat(pinned()).isEmpty();
        assertThat(recordsOfExport()).hasSize(40);

        assertThat(export("")).isEqualTo("1,0,2");
        FileUtils.deleteDirectory(location.toFile());
        sql("INSERT INTO t VALUES (41, 0, 0)");
        assertThat(location).doesNotExist();
    }

    @Test
    void storageWithoutExclusiveCreationIsFollowedOnlyForASingleWriter() throws IOException {
        call("drop_export('t')");
        spark.conf().set("fs.viewfs.impl.disable.cache", "true");
        spark.conf()
                .set(
                        "fs.viewfs.mounttable.live.link./mount",
                        Files.createDirectories(folder("_mount")).toUri().toString());
        String refresh = "export_iceberg('t', 'viewfs://live/mount/export')";
        call(refresh);
        sql("INSERT INTO t VALUES (40, 0, 0)");
        assertThat(counts(call(refresh))).isEqualTo("1,0,2");
        run("ALTER TABLE t SET TBLPROPERTIES ('single-writer' = 'true')", "INSERT INTO t VALUES (41, 0, 0)");
        assertThat(counts(call(refresh))).isEqualTo("0,0,4");
    }

    @Test
    void aWriterWithoutIcebergCommitsAndLeavesTheRefreshToOthers() throws ReflectiveOperationException {
        List<String> before = recordsOfExport();
        long first = state().snapshot().id();
        sql("DELETE FROM t WHERE part = 1");
        long version = version();

        ClassLoader loader = new WithoutIceberg();
        Object table = WithoutIceberg.table(loader, spark, folder("t"));
        loader.loadClass(Commits.class.getName())
                .getMethod("commit", SparkSession.class, table.getClass(), loader.loadClass(Operation.class.getName()))
                .invoke(
                        null,
                        spark,
                        table,
                        loader.loadClass(Rollback.class.getName())
                                .getConstructor(long.class)
                                .newInstance(first));

        assertThat(version()).isEqualTo(version + 1);
        assertThat(recordsOfExport()).hasSize(20);
        call("create_tag('t', 'any')");
        assertThat(recordsOfExport()).isEqualTo(before);
    }
}
