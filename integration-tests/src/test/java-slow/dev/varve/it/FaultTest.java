package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.VarveException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.lang3.function.Failable;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Fails the storage calls of each kind of operation in turn, before and after they take effect. It tries every third
 * of these faults, or all with {@code -Dvarve.faults=all}.
 */
@Tag("slow")
class FaultTest extends LakeTest {
    /** What a failure may leave behind. */
    private enum Promise {
        /** Unless it says that the outcome is unknown, a failure changes nothing. */
        ONE_COMMIT,
        /** It is a series of commits, so a failure may keep some, and a second run makes the rest. */
        REPEATABLE
    }

    /** Odd, so that a sample has faults both before and after a call takes effect. */
    private static final int STEP = "all".equals(System.getProperty("varve.faults")) ? 1 : 3;

    private int copies;
    private Consumer<String> preparation = table -> {};

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO $t VALUES (20, 0, 0)",
                "INSERT INTO $t REPLACE WHERE id > 6 SELECT 20, 0, 0",
                "UPDATE $t SET n = n + 1 WHERE id = 2",
                "DELETE FROM $t WHERE id = 2",
                "DELETE FROM $t WHERE p = 0",
                "MERGE INTO $t t USING (SELECT explode(array(1, 2, 20)) AS id) s ON t.id = s.id WHEN MATCHED AND s.id = 1 THEN UPDATE SET p = 5 WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)",
                "ALTER TABLE $t ADD COLUMN later INT",
                "CREATE OR REPLACE TABLE $t AS SELECT 1 AS other",
                "CREATE TABLE $t_new AS SELECT 1 AS id",
                "DROP TABLE $t",
                "create_tag('$t', 'audit')",
                "rollback_to_snapshot('$t', 1)",
                "rewrite_data_files(table => '$t', force => true)",
                "rewrite_manifests('$t')",
                "expire_snapshots('$t', now())",
                "purge('$t')",
                "maintain('$t')",
                "remove_orphan_files('$t', now())",
                "fast_forward('$t', 'main', 'next')",
                "add_files('$t', '$source')",
                "add_files(table => '$t', source_path => '$source', copy => true)",
                "add_files(table => '$t_new', source_path => '$source', create => true)",
                "CREATE TABLE $t_new (id INT)",
                "ALTER TABLE $t RENAME TO $t_new"
            })
    void aFailureLeavesTheOldStateUnlessItSaysOtherwiseAndARetryWorks(String operation) throws IOException {
        run(
                "CREATE TABLE t PARTITIONED BY (p) AS SELECT id, 0 AS n, 0 AS p FROM range(0, 8, 1, 1)",
                "UPDATE t SET n = 1 WHERE id = 1",
                "DELETE FROM t WHERE id = 3");
        sql("SELECT 30L AS id, 0 AS n, 0 AS p")
                .write()
                .parquet(folder("_source").toString());
        if (operation.startsWith("fast_forward")) {
            call("create_branch('t', 'next')");
            sql("DELETE FROM " + namespace + ".t.branch_next WHERE id = 4");
        }
        store("t").files().write("data/orphan.parquet", new byte[1]);
        String suffix = operation.contains("$t_new") ? "_new" : "";
        failEachCall(table -> perform(operation, table), table -> state(table + suffix), Promise.ONE_COMMIT);
    }

    @Test
    @Tag("iceberg-connector")
    void anImportFromIcebergAddsItsRowsOnceOrNotAtAll() throws IOException {
        String source = "ice." + namespace + ".source";
        sql("CREATE TABLE " + source + " USING iceberg AS SELECT 1 AS id");
        call("import_iceberg('t', '" + source + "')");
        sql("INSERT INTO " + source + " VALUES (2)");
        failEachCall(
                table -> call("import_iceberg('" + table + "', '" + source + "')"), this::state, Promise.ONE_COMMIT);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anExportShowsItsOldOrItsNewRowsAndTheNextCallFinishesIt(boolean refresh) throws IOException {
        run("CREATE TABLE t AS SELECT id FROM range(0, 4, 1, 1)", "DELETE FROM t WHERE id = 1");
        Consumer<String> export = table -> call("export_iceberg(table => '" + table + "', location => '"
                + folder("_export_" + table) + "'" + ExportingTest.NOW + ")");
        if (refresh) {
            preparation = export.andThen(table -> sql("DELETE FROM " + table + " WHERE id = 2"));
        }
        failEachCall(
                export,
                table -> Stream.concat(state(table).stream(), exportedRows(table).stream())
                        .toList(),
                Promise.REPEATABLE);
    }

    private List<String> exportedRows(String table) {
        HadoopTables tables = new HadoopTables(spark.sessionState().newHadoopConf());
        String location = folder("_export_" + table).toString();
        if (!tables.exists(location)) {
            return List.of();
        }
        try (CloseableIterable<org.apache.iceberg.data.Record> rows =
                IcebergGenerics.read(tables.load(location)).build()) {
            return StreamSupport.stream(rows.spliterator(), false)
                    .map(row -> "exported " + row)
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void aRollUpIsLeftStaleOrRebuilt() throws IOException {
        createTargetAndSource();
        failEachCall(
                table -> call("materialize('" + table + "', source => 's', query => 'SELECT * FROM source')"),
                this::state,
                Promise.REPEATABLE);
    }

    @Test
    void aStreamWritesItsBatchOnceOrNotAtAll() throws IOException {
        createTargetAndSource();
        failEachCall(
                Failable.asConsumer(table -> spark.readStream()
                        .table(namespace + ".s")
                        .writeStream()
                        .trigger(Trigger.AvailableNow())
                        .option("checkpointLocation", folder("_" + table).toString())
                        .toTable(namespace + "." + table)
                        .awaitTermination()),
                this::state,
                Promise.REPEATABLE);
    }

    private void createTargetAndSource() {
        String rows =
                " PARTITIONED BY (day) TBLPROPERTIES ('event-time-column' = 'day') AS SELECT DATE '2026-03-01' AS day, ";
        run("CREATE TABLE t" + rows + "1 AS id", "CREATE TABLE s" + rows + "2 AS id");
    }

    /** Runs the operation on copies of {@code t}. */
    private void failEachCall(Consumer<String> operation, Function<String, List<String>> state, Promise promise)
            throws IOException {
        spark.conf().set("spark.sql.codegen.wholeStage", false);
        spark.conf().set("spark.sql.adaptive.enabled", false);
        String reference = copy();
        List<String> before = state.apply(reference);
        int calls = WatchedFiles.calls(() -> operation.accept(reference)).size();
        List<String> after = state.apply(reference);
        List<String> pristine = contents("t");
        int failures = 0;

        for (int fault = 0; fault < 2 * calls; fault += STEP) {
            String table = copy();
            int streams = WatchedFiles.OPEN.get();
            List<String> failed = new CopyOnWriteArrayList<>();
            WatchedFiles.Hook hook = failing(fault / 2, fault % 2 == 1, failed);
            Throwable thrown = catchThrowable(() -> WatchedFiles.with(hook, () -> operation.accept(table)));
            failures += thrown == null ? 0 : 1;

            // Iceberg opens an Avro file before it asks for its length, and if that fails leaves it to the garbage
            // collector.
            if (failed.stream().noneMatch(call -> call.matches(".* status .*\\.avro"))) {
                assertThat(streamsOnceSettled(streams))
                        .as("open streams after %s", failed)
                        .isLessThanOrEqualTo(streams);
            }
            // A folder that is exactly as it was needs no further check: the reference has shown what comes of it.
            if (thrown != null && contents(table).equals(pristine) && !Files.exists(folder(table + "_new"))) {
                continue;
            }
            List<String> found = state.apply(table);
            boolean open = promise == Promise.REPEATABLE || isUnknown(thrown);
            assertThat(found)
                    .as("after %s, which gave %s", failed, thrown)
                    .isIn(thrown == null ? List.of(after) : open ? List.of(before, after) : List.of(before));
            if (thrown != null && (found.equals(before) || promise == Promise.REPEATABLE)) {
                operation.accept(table);
                assertThat(state.apply(table)).as("the retry after %s", failed).isEqualTo(after);
            }
        }
        assertThat(failures).isPositive();
    }

    private static boolean isUnknown(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause ->
                        cause instanceof VarveException ours && ours.code().equals("VARVE_COMMIT_UNKNOWN"));
    }

    private static WatchedFiles.Hook failing(int index, boolean afterwards, List<String> failed) {
        AtomicInteger seen = new AtomicInteger();
        return (call, path, done) -> {
            if (done == afterwards && seen.getAndIncrement() == index) {
                failed.add((done ? "the end of " : "the start of ") + call + " " + path);
                throw new IOException("injected fault");
            }
        };
    }

    /** Reads that were under way beside a failed one end by themselves. */
    private static int streamsOnceSettled(int expected) {
        for (int wait = 0; wait < 500 && WatchedFiles.OPEN.get() > expected; wait++) {
            java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
        }
        return WatchedFiles.OPEN.get();
    }

    private void perform(String operation, String table) {
        String text = operation
                .replace("$t", table)
                .replace("$source", folder("_source").toString());
        if (Character.isUpperCase(text.charAt(0))) {
            sql(text);
        } else {
            call(text);
        }
    }

    /** The rows and refs, and any fault that {@code verify} finds. */
    private List<String> state(String table) {
        return store(table)
                .latestIfExists()
                .map(version -> {
                    assertThat(rows(call("verify('" + table + "')"))).isEmpty();
                    return Stream.concat(rows("SELECT * FROM " + table).stream(), version.refs().keySet().stream())
                            .toList();
                })
                .orElse(List.of());
    }

    private String copy() throws IOException {
        String name = "copy" + copies++;
        org.apache.commons.io.FileUtils.copyDirectory(
                folder("t").toFile(), folder(name).toFile());
        preparation.accept(name);
        return name;
    }

    private List<String> contents(String table) throws IOException {
        if (!Files.exists(folder(table))) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder(table))) {
            return files.filter(Files::isRegularFile)
                    .map(file ->
                            folder(table).relativize(file) + " " + file.toFile().length())
                    .sorted()
                    .toList();
        }
    }
}
