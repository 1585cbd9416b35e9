package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Real processes on one table: killed with SIGKILL at random moments, or short of memory. */
@Tag("slow")
@Timeout(900)
class ProcessTest extends LakeTest {
    private static final int LIVES = 3;

    /** By role, what each of its lives printed. All roles run at once, and each life is killed while it is working. */
    private Map<String, List<List<String>>> runAndKill(String... roles) throws Exception {
        Map<String, FutureTask<List<List<String>>>> running = new HashMap<>();
        for (String role : roles) {
            running.put(role, new FutureTask<>(() -> {
                Random random = new Random(role.hashCode());
                List<List<String>> lives = new ArrayList<>();
                for (int life = 0; life < (role.equals("expirer") ? 5 * LIVES : LIVES); life++) {
                    lives.add(live(role, life, random));
                }
                return lives;
            }));
            new Thread(running.get(role)).start();
        }
        Map<String, List<List<String>>> printed = new HashMap<>();
        for (String role : roles) {
            printed.put(role, running.get(role).get());
        }
        return printed;
    }

    private List<String> live(String role, int life, Random random) throws Exception {
        Path log = folder("_" + role + ".log");
        Process worker = Worker.start("700m", log, role, log.getParent().toString(), "" + life);
        // A role with nothing left to do, such as a reader that has caught up, is killed too.
        CompletableFuture.delayedExecutor(90, TimeUnit.SECONDS).execute(worker.toHandle()::destroyForcibly);
        List<String> lines = new ArrayList<>();
        int successes = role.equals("stream-writer") ? 6 + random.nextInt(4) : 2 + random.nextInt(3);
        try (BufferedReader out = worker.inputReader()) {
            for (String line = out.readLine(); line != null; line = out.readLine()) {
                lines.add(line);
                if (line.startsWith("done") && --successes == 0) {
                    Thread.sleep(random.nextInt(1500));
                    worker.toHandle().destroyForcibly();
                }
            }
        } finally {
            worker.toHandle().destroyForcibly();
        }
        assertThat(worker.waitFor()).as(Files.readString(log)).isEqualTo(128 + 9);
        return lines;
    }

    private static List<Long> steps(List<String> lines, String word) {
        return lines.stream()
                .filter(line -> line.startsWith(word))
                .map(line -> Long.valueOf(line.substring(word.length() + 1)))
                .toList();
    }

    private static long count(List<List<String>> lives, String word) {
        return lives.stream().mapToLong(lines -> steps(lines, word).size()).sum();
    }

    @Test
    void everyAcknowledgedCommitIsPresentAndNothingPartialIs() throws Exception {
        sql("CREATE TABLE t TBLPROPERTIES ('sort-order' = 'id') AS SELECT id, 0L AS batch, 0 AS n FROM range(0, "
                + Worker.BATCH_ROWS + ", 1, 2)");
        Map<String, List<List<String>>> printed = runAndKill("writer", "updater", "compactor", "expirer");

        List<String> batches = rows("SELECT DISTINCT batch FROM t");
        for (int life = 0; life < LIVES; life++) {
            for (long step : steps(printed.get("writer").get(life), "done")) {
                assertThat(batches).contains("" + Worker.batch(life, step));
            }
            for (long step : steps(printed.get("writer").get(life), "failed")) {
                assertThat(batches).doesNotContain("" + Worker.batch(life, step));
            }
        }
        assertThat(rows("SELECT DISTINCT count(*), count(DISTINCT id), count(DISTINCT n) FROM t GROUP BY batch"))
                .containsExactly("10,10,1");
        List<List<String>> updates = printed.get("updater");
        assertThat(number("SELECT max(n) FROM t"))
                .isPositive()
                .isBetween(count(updates, "done"), count(updates, "begin") - count(updates, "failed"));
        assertThat(store("t").floor()).isPositive();
        assertThat(number("SELECT max(_position) FROM t"))
                .as("a compacted fragment")
                .isGreaterThanOrEqualTo(Worker.BATCH_ROWS);
        assertThat(rows(call("verify('t')"))).isEmpty();
    }

    @Test
    void aStreamingWriterAndReaderLoseAndRepeatNoRow() throws Exception {
        run("CREATE TABLE t (value BIGINT)", "CREATE TABLE copy (value BIGINT)");
        Map<String, List<List<String>>> printed = runAndKill("stream-writer", "stream-reader");
        spark.readStream()
                .table("t")
                .writeStream()
                .trigger(Trigger.AvailableNow())
                .option("checkpointLocation", folder("_copy").toString())
                .toTable("copy")
                .awaitTermination();

        long rows = number("SELECT count(*) FROM t");
        assertThat(rows).isGreaterThanOrEqualTo(count(printed.get("stream-writer"), "done") * Worker.BATCH_ROWS);
        assertThat(count(printed.get("stream-reader"), "done")).isGreaterThanOrEqualTo(LIVES);
        assertSame("TABLE t", "SELECT * FROM range(" + rows + ")");
        assertSame("TABLE copy", "TABLE t");
    }

    /** The rows take more than the heap once they are decoded. */
    @Test
    void aThousandOverlappingFragmentsAreReadInOrderInOneGigabyte() throws Exception {
        // Keeps the write from combining its tasks. The reader is another process, with the default settings.
        spark.conf().set("spark.varve.order.enabled", false);
        sql(
                "CREATE TABLE t TBLPROPERTIES ('event-time-column' = 'ts') AS SELECT id, timestamp_seconds(id) AS ts, repeat(md5(string(id)), 16) AS s"
                        + " FROM (SELECT id % 2500 * 1000 + id DIV 2500 AS id FROM range(0, 2500000, 1, 1000))");
        assertThat(about("SELECT count(*), max(min_event_time) < min(max_event_time) FROM t.fragments"))
                .containsExactly("1000,true");

        Path log = folder("_reader.log");
        Process reader = Worker.start("1g", log, "reader", log.getParent().toString(), "0");
        assertThat(reader.inputReader().lines().toList())
                .as(Files.readString(log))
                .containsExactly("0", "2500000 0");
    }
}
