package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.internal.maintenance.OrphanFiles;
import dev.varve.internal.storage.TableStore;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Files that no version names yet, or ever will: those of running jobs, and of task attempts whose result is not used. */
class UnnamedFilesTest extends ImportTest {
    private static final String REMOVE_ALL = "remove_orphan_files('t', TIMESTAMP '2999-01-01')";

    @BeforeEach
    void createTable() {
        spark.conf().set("spark.sql.codegen.wholeStage", false);
        sql("CREATE TABLE t AS SELECT id, 0 AS n FROM range(0, 4, 1, 1)");
    }

    static Stream<Arguments> writes() {
        return Stream.of(
                Arguments.of("INSERT INTO t VALUES (4, 0)", "0,0 1,0 2,0 3,0 4,0"),
                Arguments.of(
                        "MERGE INTO t USING (SELECT explode(array(1, 2, 4)) AS id) s ON t.id = s.id WHEN MATCHED AND s.id = 1 THEN UPDATE SET n = n + 1 WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 0)",
                        "0,0 1,1 3,0 4,0"),
                Arguments.of("CREATE OR REPLACE TABLE t AS SELECT 7 AS id", "7"),
                Arguments.of("add_files(table => 't', source_path => '$source', copy => true)", "0,0 1,0 2,0 3,0 4,0"),
                Arguments.of("rewrite_data_files(table => 't', force => true)", "0,0 1,0 2,0 3,0"));
    }

    @ParameterizedTest
    @MethodSource("writes")
    void ofTwoAttemptsThatBothFinishWritingOneCounts(String write, String expected) {
        Runnable statement = prepare(write);
        Set<String> firstAttempts = ConcurrentHashMap.newKeySet();
        WatchedFiles.with(
                (call, path, done) -> {
                    TaskContext task = TaskContext.get();
                    if (done && call.equals("create") && task != null && task.attemptNumber() == 0) {
                        firstAttempts.add("file:" + path);
                        // The listener runs once the writer has committed, so the attempt's files are whole and nobody
                        // aborts it.
                        task.addTaskCompletionListener((TaskCompletionListener) finished -> {
                            throw new IllegalStateException("The result of this attempt is lost");
                        });
                    }
                },
                statement);

        // A task of Varve's own jobs hears of its failure and deletes its files. The others leave orphans.
        List<String> leftBehind = firstAttempts.stream()
                .filter(file -> Files.exists(Path.of(URI.create(file))))
                .toList();
        assertThat(firstAttempts).isNotEmpty();
        assertThat(rows(call(REMOVE_ALL).select("path"))).containsExactlyInAnyOrderElementsOf(leftBehind);
        assertWhole(expected);
    }

    @ParameterizedTest
    @MethodSource("writes")
    void aWriteWhoseFilesAreTakenForOrphansNeverCommitsThem(String write, String expected) {
        Runnable statement = prepare(write);
        TableStore store = store("t");
        AtomicBoolean removed = new AtomicBoolean();
        Throwable failure = catchThrowable(() -> WatchedFiles.with(
                (call, path, done) -> {
                    if (done && call.equals("close") && path.endsWith(".parquet") && !removed.getAndSet(true)) {
                        OrphanFiles.remove(store, Instant.MAX);
                    }
                },
                statement));

        assertThat(removed).isTrue();
        // An import starts over by itself, and a rewrite skips the group.
        if (Character.isUpperCase(write.charAt(0))) {
            assertThat(failure)
                    .hasStackTraceContaining("VARVE_CONFLICT")
                    .hasStackTraceContaining("remove_orphan_files");
            assertWhole("0,0 1,0 2,0 3,0");
            statement.run();
        } else {
            assertThat(failure).isNull();
        }
        assertWhole(expected);
    }

    @Test
    void maintenanceOfAProtectedTableCompactsAndDeletesNothing() {
        run(
                "INSERT INTO t VALUES (4, 0)",
                "ALTER TABLE t SET TBLPROPERTIES ('gc.enabled' = 'false', 'delta.appendOnly' = 'true', 'history-retention' = '0', 'data-retention' = '1 ms')");

        assertThat(rows(call("maintain('t')").select("action")))
                .contains("rewrite_data_files")
                .doesNotContain("data_retention", "expire_snapshots");
        for (String statement : List.of("DELETE FROM t WHERE id = 1", "TRUNCATE TABLE t")) {
            assertRefused(() -> sql(statement), "VARVE_PROTECTED_TABLE", "delta.appendOnly");
        }
        assertThat(store("t").floor()).isZero();
        assertWhole("0,0 1,0 2,0 3,0 4,0");
    }

    @Test
    void maintenanceFreesSpaceEvenIfItsRewritesFindNone() {
        run("INSERT INTO t VALUES (4, 0)", "ALTER TABLE t SET TBLPROPERTIES ('history-retention' = '0')");

        assertThatThrownBy(() -> WatchedFiles.with(
                        (call, path, done) -> {
                            if (call.equals("create") && path.endsWith(".parquet")) {
                                throw new IOException("No space left on device");
                            }
                        },
                        () -> call("maintain('t')")))
                .hasStackTraceContaining("No space left");

        assertThat(store("t").floor()).isEqualTo(2);
    }

    private Runnable prepare(String write) {
        if (write.contains("$source")) {
            save("SELECT 4L AS id, 0 AS n");
        }
        return Character.isUpperCase(write.charAt(0))
                ? () -> sql(write)
                : () -> call(write.replace("$source", source.toString()));
    }

    private void assertWhole(String expected) {
        assertThat(rows("SELECT * FROM t")).containsExactly(expected.split(" "));
        assertThat(rows(call("verify('t')"))).isEmpty();
    }
}
