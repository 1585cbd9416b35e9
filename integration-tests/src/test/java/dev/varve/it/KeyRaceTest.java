package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writers of a table with a unique key that run at the same time. */
class KeyRaceTest extends MaintenanceTestBase {
    private void table(String properties) {
        sql("CREATE TABLE t TBLPROPERTIES ('unique-key' = 'id'" + properties
                + ") AS SELECT id, 0L AS n FROM range(0, 4, 1, 1)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        replace | INSERT INTO t VALUES (9, 5)                     | 0,0 1,0 2,1 3,0 9,1
        replace | INSERT INTO t VALUES (1, 5), (2, 5), (3, 5)     | 0,0 1,0 2,1 3,5 9,1
        replace | DELETE FROM t WHERE id < 3                      | 1,0 2,1 3,0 9,1
        replace | UPDATE t SET id = 9 WHERE id = 0                | 1,0 2,1 3,0 9,1
        replace | INSERT OVERWRITE t VALUES (9, 5)                | 1,0 2,1 9,1
        ignore  | INSERT INTO t VALUES (9, 5)                     | 0,0 1,0 2,0 3,0 9,5
        ignore  | DELETE FROM t WHERE id = 2                      | 0,0 1,0 2,1 3,0 9,1
        """)
    void anInsertThatMissedACommitTakesEffectAfterIt(String onDuplicate, String rival, String expected) {
        table(", 'on-duplicate' = '" + onDuplicate + "'");

        race(() -> sql("INSERT INTO t VALUES (1, 0), (2, 1), (9, 1)"), "metadata", () -> sql(rival));

        assertThat(rows("TABLE t")).containsExactly(expected.split(" "));
        assertSound();
        assertNoOrphans();
    }

    @Test
    void anInsertThatMissedOtherKeysOrACompactionWritesItsRowsOnlyOnce() {
        table("");
        List<String> written = new CopyOnWriteArrayList<>();

        race(() -> sql("INSERT INTO t VALUES (2, 1), (10, 1)"), "metadata", () -> {
            try (Stream<Path> files = Files.list(folder("t").resolve("data"))) {
                files.map(Path::toString).forEach(written::add);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            sql("INSERT INTO t VALUES (5, 5)");
            rewrite(", force => true");
        });

        assertThat(rows("SELECT * FROM t WHERE n > 0")).containsExactly("10,1", "2,1", "5,5");
        assertThat(files("kind = 'data'"))
                .as("the fragment that was written before the rival ran")
                .anyMatch(file -> written.contains(file.toString()));
        assertNoOrphans();
    }

    @Test
    void otherStatementsConflictWithAConcurrentKeyEvenUnderSnapshotIsolation() {
        table(", 'isolation-level' = 'snapshot'");

        assertRefused(
                () -> race(
                        () -> sql("UPDATE t SET id = 9 WHERE id = 0"),
                        "metadata",
                        () -> sql("INSERT INTO t VALUES (9, 5)")),
                "VARVE_CONFLICT",
                "a key that this statement adds too");
        race(
                () -> sql("UPDATE t SET id = 7 WHERE id = 0"),
                "metadata",
                () -> sql("INSERT INTO t VALUES (6, 5), (8, 5)"));

        assertThat(rows("SELECT id FROM t")).containsExactly("1", "2", "3", "6", "7", "8", "9");
    }

    @Test
    void aWriterAndANewKeyNeverMissEachOther() {
        sql("CREATE TABLE t AS SELECT 1 AS id");
        String set = "ALTER TABLE t SET TBLPROPERTIES ('unique-key' = 'id')";

        assertRefused(
                () -> race(() -> sql("INSERT INTO t VALUES (1)"), "metadata", () -> sql(set)),
                "VARVE_CONFLICT",
                "unique key");
        sql("ALTER TABLE t UNSET TBLPROPERTIES ('unique-key')");
        assertRefused(
                () -> race(() -> sql(set), "metadata", () -> sql("INSERT INTO t VALUES (1)")),
                "VARVE_DUPLICATE_KEY",
                "id = 1");
    }

    @Test
    void writersOfTheSameKeysAllSucceedWhileTheTableMaintainsItself() {
        table(", 'sequence-column' = 'n', 'auto-maintain' = 'true'");

        IntStream.range(0, 4)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> {
                            SparkSession own = otherSession();
                            for (int round = 0; round < 6; round++) {
                                own.sql("INSERT INTO t SELECT id, %d FROM range(0, %d, 1, 1)"
                                        .formatted(4 * round + writer, 10 * (round + 1)));
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(rows("SELECT count(*), count(DISTINCT id), min(n) FROM t")).containsExactly("60,60,23");
        assertSound();
    }
}
