package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.internal.spark.exports.Exports;
import dev.varve.internal.spark.procedures.Routine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExportLifecycleTest extends ExportingTest {
    private static final String TAKEN = "VARVE_EXPORT_TARGET_TAKEN";

    private String inCatalog;
    private String toCatalog;

    @BeforeEach
    void createTable() {
        sql(
                "CREATE TABLE t USING varve PARTITIONED BY (part) AS SELECT id, id % 2 AS part, 0 AS n FROM range(0, 6, 1, 1)");
        // Without the layer that keeps checksums, Iceberg's writes are watched too.
        spark.conf().set("fs.file.impl", WatchedFiles.class.getName());
        spark.conf().set("fs.file.impl.disable.cache", "true");
        inCatalog = "ice." + namespace + ".e";
        toCatalog = "export_iceberg(table => 't', target_table => '" + inCatalog + "')";
    }

    private long count(String suffix) {
        return listed("metadata").stream().filter(name -> name.endsWith(suffix)).count();
    }

    @Test
    void supersededSnapshotsStayForRunningQueriesAndThenGoWithTheirFilesAndPins() {
        sql("UPDATE t SET n = 1 WHERE id = 0");
        long first = state().snapshot().id();
        export("");
        long firstInIceberg = iceberg().currentSnapshot().snapshotId();
        List<String> before = rows(exported());
        List<Path> own = files("true");
        sql("INSERT OVERWRITE t VALUES (7, 1, 7)");
        export("");
        assertThat(pinned()).containsExactly(first, state().snapshot().id());
        assertThat(rows(spark.read()
                        .format("iceberg")
                        .option("versionAsOf", firstInIceberg)
                        .load(location.toString())))
                .isEqualTo(before);

        iceberg().manageSnapshots().createTag("audit", firstInIceberg).commit();
        export(NOW);
        assertThat(pinned()).contains(first);
        iceberg().manageSnapshots().removeTag("audit").commit();
        export(NOW);
        assertThat(pinned()).containsExactly(state().snapshot().id());
        assertThat(listed("data")).isEmpty();
        assertThat(count(".avro"))
                .isEqualTo(1
                        + iceberg()
                                .currentSnapshot()
                                .allManifests(iceberg().io())
                                .size());
        assertThat(own).allMatch(Files::exists);
        assertExported();
    }

    @Test
    void expiryKeepsWhatAnExportUsesUntilMaintainRefreshesIt() {
        export("");
        List<String> before = rows(exported());
        List<Path> referenced = files("true");
        run("INSERT OVERWRITE t VALUES (7, 1, 7)", "ALTER TABLE t SET TBLPROPERTIES ('history-retention' = '0')");
        call("expire_snapshots(table => 't', retain_last => 1)");
        assertThat(rows(exported())).isEqualTo(before);
        call("maintain('t')");
        assertExported();
        call("expire_snapshots(table => 't', retain_last => 1)");
        assertThat(referenced).noneMatch(Files::exists);
        assertExported();
    }

    @Test
    void anExportCutShortAtAnyWriteStaysReadableAndTheNextCallFinishesIt() {
        sql("UPDATE t SET n = 1 WHERE id = 0");
        assertThat(crashesUntilDone(null)).isGreaterThan(5);
        List<String> before = rows(exported());
        sql("UPDATE t SET n = 2 WHERE id = 0");
        assertThat(crashesUntilDone(iceberg().currentSnapshot().snapshotId())).isGreaterThan(5);
        assertThat(rows(exported())).isNotEqualTo(before);
    }

    /** Lets each call get one write further than the last. From its crash on, storage refuses every change. */
    private int crashesUntilDone(Long previous) {
        int crashes = 0;
        for (boolean crashed = true; crashed; crashes++) {
            AtomicInteger left = new AtomicInteger(crashes);
            WatchedFiles.with(
                    (call, path, done) -> {
                        if (!done && call.matches("create|delete") && left.decrementAndGet() < 0) {

                            throw new IOException("the power is off");
                        }
                    },
                    () -> catchThrowable(() -> export(NOW)));
            crashed = left.get() < 0;
            if (previous != null || listed("metadata").contains("v1.metadata.json")) {
                org.apache.iceberg.Table table = iceberg();
                assertThat(table.newScan().planFiles())
                        .hasSize(3)
                        .allMatch(task ->
                                table.io().newInputFile(task.file().location()).exists());
                assertThat(recordsOfExport()).hasSize(6);
                assertThat(pinned())
                        .contains(Long.valueOf(table.currentSnapshot().summary().get("varve.snapshot-id")));
            }
        }
        assertExported();
        assertThat(pinned()).containsExactly(state().snapshot().id());
        assertThat(listed("data")).hasSize(2);
        assertThat(count(".avro"))
                .isEqualTo(1
                        + iceberg()
                                .currentSnapshot()
                                .allManifests(iceberg().io())
                                .size());
        assertThat(location.resolve("metadata/version-hint.text")).hasContent(Long.toString(count(".metadata.json")));
        return crashes;
    }

    @Test
    void anExportThatLosesARaceStartsOverFromTheWinner() {
        export("");
        sql("UPDATE t SET n = 1 WHERE id = 0");
        AtomicBoolean first = new AtomicBoolean(true);
        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("create") && path.contains("/snap-") && first.getAndSet(false)) {
                        sql("DELETE FROM t WHERE id = 1");
                        export(NOW);
                    }
                },
                () -> assertThat(export(NOW)).isEqualTo("0,0,5"));
        assertExported();
        assertThat(listed("data")).hasSize(3);
        assertThat(pinned()).containsExactly(state().snapshot().id());
    }

    @Test
    void icebergRefusesToDeleteTheFilesOfAnExport() {
        call(toCatalog);
        export("");
        assertThatThrownBy(() -> sql("DROP TABLE " + inCatalog + " PURGE")).hasMessageContaining("GC is disabled");
        assertThatThrownBy(() -> iceberg().expireSnapshots()).hasMessageContaining("GC is disabled");
        new org.apache.iceberg.hadoop.HadoopTables(spark.sessionState().newHadoopConf())
                .dropTable(location.toString(), true);
        assertThat(rows("SELECT * FROM t")).hasSize(6);
    }

    @Test
    void everyExportIsRefreshedAndCanBeDropped() {
        assertThat(Exports.refreshAll(spark, state())).isEmpty();
        useCatalog("metastore", "catalog-impl", "org.apache.iceberg.inmemory.InMemoryCatalog");
        sql("CREATE NAMESPACE metastore." + namespace);
        String listed = "metastore." + namespace + ".e";
        call("export_iceberg(table => 't', target_table => '" + listed + "')");
        call(toCatalog);
        export("");
        sql("DELETE FROM t WHERE part = 1");
        assertThat(Exports.refreshAll(spark, state())).containsExactly("file:" + location, inCatalog, listed);
        assertThat(about("SELECT record_count FROM " + listed + ".files")).containsExactly("3");
        assertThat(rows("SELECT * FROM " + inCatalog)).isEqualTo(rows("SELECT * FROM t"));

        assertRefused(() -> call("drop_export('t')"), "VARVE_NO_SUCH_EXPORT", "3 exports", inCatalog);
        assertThat(rows(call("drop_export(table => 't', target_table => '" + listed + "')")))
                .containsExactly(listed + ",true,2");
        assertThat(rows(call("drop_export(table => 't', target_table => '" + inCatalog + "', release_only => true)")))
                .containsExactly(inCatalog + ",false,2");
        assertThat(spark.catalog().tableExists(listed)).isFalse();
        assertThat(spark.catalog().tableExists(inCatalog)).isTrue();
        sql("DELETE FROM t WHERE id = 0");
        assertThat(export("")).isEqualTo("0,1,1");
        call("drop_export('t')");
        assertThat(location).doesNotExist();
        assertThat(pinned()).isEmpty();
        assertThat(rows("SELECT id FROM t")).containsExactly("2", "4");
    }

    @Test
    void whatIsNotThisTablesExportIsLeftAlone() throws IOException {
        Path unrelated = Files.writeString(
                Files.createDirectories(location.resolve("metadata")).resolve("mine.avro"), "mine");
        assertRefused(() -> export(""), TAKEN, "not empty", "mine.avro");
        Files.delete(unrelated);
        assertRefused(() -> call("export_iceberg('t', '" + folder("t").resolve("ice") + "')"), TAKEN, "own folder");
        assertRefused(() -> call("export_iceberg('t', '" + folder("t").getParent() + "')"), TAKEN, "not empty");
        sql("CREATE TABLE " + inCatalog + " USING iceberg AS SELECT 1 AS id");
        assertRefused(() -> call(toCatalog), TAKEN, "no export of");
        assertThat(pinned()).isEmpty();

        export("");
        try (Stream<Path> files = Files.walk(folder("t"))) {
            for (Path file : files.toList()) {
                Files.copy(file, folder("twin").resolve(folder("t").relativize(file)));
            }
        }
        assertRefused(() -> call("export_iceberg('" + namespace + ".twin')"), TAKEN, "is a copy");
        assertThat(inOrder(call("drop_export('" + namespace + ".twin')").select("table_removed")))
                .containsExactly("false");
        assertExported();
        iceberg()
                .newDelete()
                .deleteFromRowFilter(org.apache.iceberg.expressions.Expressions.alwaysTrue())
                .commit();
        assertRefused(() -> export(""), "VARVE_EXPORT_MODIFIED", "Another program");
    }

    @Test
    void onlyAnExportNeedsIcebergsLibrary() throws ReflectiveOperationException {
        ClassLoader loader = new WithoutIceberg();
        assertThat((List<?>) loader.loadClass(Routine.class.getName())
                        .getMethod("all")
                        .invoke(null))
                .hasSameSizeAs(Routine.all());
        assertThat(refreshThrough(loader)).isEqualTo(List.of());
        export("");
        assertThatThrownBy(() -> refreshThrough(loader))
                .cause()
                .hasMessageContainingAll(
                        "VARVE_ICEBERG_MISSING", "--packages org.apache.iceberg:iceberg-spark-runtime-");
    }

    private Object refreshThrough(ClassLoader loader) throws ReflectiveOperationException {
        Object table = WithoutIceberg.table(loader, spark, folder("t"));
        return loader.loadClass(Exports.class.getName())
                .getMethod("refreshAll", SparkSession.class, table.getClass())
                .invoke(null, spark, table);
    }

    @Test
    void badArgumentsChangeNothing() {
        String invalid = "VARVE_INVALID_ARGUMENT";
        assertRefused(() -> call("export_iceberg('t')"), invalid, "no export to refresh");
        assertRefused(() -> call("export_iceberg('t', ' ')"), invalid, "is not a path");
        assertRefused(() -> export(", target_table => 'ice.a.b'"), invalid, "Both");
        assertRefused(
                () -> call("export_iceberg(table => 't', target_table => 'lake.a.b')"), invalid, "Iceberg catalog");
        assertRefused(() -> call("drop_export('t', '" + location + "')"), "VARVE_NO_SUCH_EXPORT", "nothing to drop");
        assertThat(pinned()).isEmpty();
        assertThat(location).doesNotExist();
    }
}
