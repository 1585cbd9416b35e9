package dev.varve.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Reads live exports with PyIceberg. Give a Python that has PyIceberg and PyArrow as {@code -Dvarve.python}. */
@Tag("slow")
class PyIcebergTest extends ExportingTest {
    private static Process python;
    private static PrintStream requests;
    private static BufferedReader answers;

    @BeforeAll
    static void startPython() throws IOException {
        String program = System.getProperty("varve.python");
        Assumptions.assumeTrue(program != null, "There is no PyIceberg; set -Dvarve.python");
        python = new ProcessBuilder(program, "src/test/resources/read_export.py")
                .redirectError(Files.createDirectories(Sparks.WAREHOUSE)
                        .resolve("python.log")
                        .toFile())
                .start();
        requests = new PrintStream(python.getOutputStream(), true, UTF_8);
        answers = new BufferedReader(new InputStreamReader(python.getInputStream(), UTF_8));
    }

    @AfterAll
    static void stopPython() {
        if (python != null) {
            python.destroy();
        }
    }

    /** Checks the rows that pass a filter, which must mean the same to PyIceberg and to Spark. */
    private void assertRead(String filter) throws IOException {
        requests.println(location + "\t" + filter);
        List<String> read =
                answers.lines().takeWhile(line -> !line.isEmpty()).sorted().toList();
        assertThat(read)
                .as("%s; Python printed: %s", filter, Files.readString(Sparks.WAREHOUSE.resolve("python.log")))
                .isNotEmpty()
                .isEqualTo(rows("SELECT * FROM t WHERE " + filter));
    }

    @Test
    void pyIcebergReadsTheRightRowsAfterEachCommit() throws IOException {
        String newRows =
                "SELECT id, date_from_unix_date(CAST(20000 + id % 3 AS INT)) AS day, 'k' || id % 5 AS kind, id AS n FROM range";
        sql("CREATE TABLE t PARTITIONED BY (days(day)) TBLPROPERTIES (" + LIVE + ", " + TINY + ") AS " + newRows
                + "(0, 900, 1, 1)");
        export("");
        long first = state().snapshot().id();
        List<Runnable> commits = List.of(
                () -> sql("INSERT INTO t " + newRows + "(900, 960, 1, 1)"),
                () -> sql("UPDATE t SET n = -1 WHERE id % 50 = 7"),
                () -> sql("DELETE FROM t WHERE id % 100 IN (7, 8)"),
                () -> sql("UPDATE t SET kind = NULL, n = 5000 WHERE id % 25 = 7"),
                () -> sql("UPDATE t SET day = DATE '2030-01-01' WHERE id IN (57, 58)"),
                () -> call("rewrite_data_files('t')"),
                () -> sql("MERGE INTO t USING (" + newRows + "(950, 970, 1, 1)) s ON t.id = s.id"
                        + " WHEN MATCHED THEN UPDATE SET n = 0 WHEN NOT MATCHED THEN INSERT *"),
                () -> sql("ALTER TABLE t RENAME COLUMN kind TO sort"),
                () -> sql("ALTER TABLE t ADD COLUMN later INT"),
                () -> sql("UPDATE t SET later = 1 WHERE id % 40 = 0"),
                () -> call("rewrite_data_files(table => 't', force => true)"),
                () -> sql("DELETE FROM t WHERE id BETWEEN 100 AND 130"),
                () -> sql("DELETE FROM t WHERE day = DATE '2030-01-01'"),
                () -> call("rollback_to_snapshot('t', " + first + ")"),
                () -> sql("ALTER TABLE t SET TBLPROPERTIES ('history-retention' = '0')"),
                () -> sql("UPDATE t SET n = n + 1 WHERE id < 700"),
                () -> call("maintain('t')"));
        for (Runnable commit : commits) {
            commit.run();
            assertRead("true");
            assertRead("n > 800 AND day >= '2024-10-05'");
        }
    }

    @Test
    void aOneCellUpdateOfALargeFragmentAddsUnder50Kilobytes() throws IOException {
        sql("CREATE TABLE t TBLPROPERTIES (" + LIVE
                + ") AS SELECT id, hash(id) AS n, md5(string(id)) AS text FROM range(0, 1000000, 1, 1)");
        export("");
        assertThat(files("true")).singleElement().matches(file -> file.toFile().length() > 15_000_000);

        assertThat(bytesAddedBy(() -> sql("UPDATE t SET n = 0 WHERE id = 777777")))
                .isBetween(1L, 50_000L);
        assertRead("id >= 777770 AND id < 777780");
    }
}
