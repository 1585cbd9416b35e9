package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.benchmark.Relay;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Statements on an S3 server that throttles requests and cuts connections. */
@Tag("slow")
@Timeout(300)
class S3FaultTest extends LakeTest {
    private static final String SUMMARY = "SELECT count(*), sum(n), bit_xor(xxhash64(id, text)) FROM t";

    @Override
    Map<String, String> storage() {
        return S3.settings();
    }

    @BeforeEach
    void createTable() {
        run(
                "CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id % 3 AS p, sha2(string(id), 256) AS text, 0 AS n FROM range(150000)",
                "UPDATE t SET n = 1 WHERE id % 10 = 0", "DELETE FROM t WHERE id % 100 = 1");
    }

    @AfterEach
    void nothingIsLeftRunningOrOpen() throws InterruptedException {
        while (isAnyIoThreadBusy() || S3.Watched.OPEN_STREAMS.get() > 0) {
            Thread.sleep(50);
        }
    }

    private static boolean isAnyIoThreadBusy() {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> thread.getKey().getName().equals("varve-io"))
                .flatMap(thread -> Arrays.stream(thread.getValue()))
                .anyMatch(frame -> frame.getClassName().startsWith("dev.varve"));
    }

    /** Fails every other attempt at each request, so that repeating a request once is enough. */
    private static Relay.Gate failingEveryOtherTime(Relay.Fate fate, AtomicInteger failures) {
        Set<String> failedLast = ConcurrentHashMap.newKeySet();
        return request -> {
            String key = request.method()
                    + request.target()
                    + request.header("Range").replaceAll(".*-", "");
            if (failedLast.remove(key)) {
                return Relay.Fate.PASSED;
            }
            failedLast.add(key);
            failures.incrementAndGet();
            return fate;
        };
    }

    @ParameterizedTest
    @EnumSource(names = {"THROTTLED", "CUT"})
    void statementsSurviveAFailureOfEachRequest(Relay.Fate fate) {
        List<String> before = rows(SUMMARY);
        AtomicInteger failures = new AtomicInteger();

        S3.withGate(failingEveryOtherTime(fate, failures), () -> {
            assertThat(rows(SUMMARY)).isEqualTo(before);
            sql("INSERT INTO t VALUES (-1, 0, 'new', 5)");
            sql("UPDATE t SET n = 7 WHERE id = -1");
            assertThat(rows("SELECT n FROM t WHERE text = 'new'")).containsExactly("7");
        });

        assertThat(failures).hasValueGreaterThan(30);
        assertThat(version()).isEqualTo(4);
        assertThat(rows(call("verify('t')"))).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"THROTTLED", "CUT"})
    void aLastingFailureIsReportedAsOneOfStorage(Relay.Fate fate) {
        List<String> before = rows(SUMMARY);

        S3.withGate(request -> request.target().contains("/data/") ? fate : Relay.Fate.PASSED, () -> {
            assertRefused(() -> rows(SUMMARY), "VARVE_STORAGE_FAILED", "/data/");
            assertRefused(() -> sql("INSERT INTO t VALUES (-1, 0, 'new', 5)"), "VARVE_STORAGE_FAILED", "/data/");
        });

        assertThat(rows(SUMMARY)).isEqualTo(before);
    }

    @Test
    void aKilledTaskEndsWhileItsRequestsAreStillHeldUp() {
        CountDownLatch released = new CountDownLatch(1);
        AtomicInteger held = new AtomicInteger();
        spark.sparkContext().setJobGroup("killed", "", true);
        S3.withGate(
                request -> {
                    if (request.target().contains("/data/")) {
                        held.incrementAndGet();
                        spark.sparkContext().cancelJobGroup("killed");
                        released.await();
                    }
                    return Relay.Fate.PASSED;
                },
                () -> {
                    try {
                        assertThat(catchThrowable(() -> rows(SUMMARY))).hasMessageContaining("cancelled");
                        spark.sparkContext().clearJobGroup();
                        // This job needs a core that a killed task had.
                        assertThat(spark.range(10).count()).isEqualTo(10);
                    } finally {
                        released.countDown();
                    }
                });

        assertThat(held).hasPositiveValue();
    }

    @Test
    void sixteenTasksStayWithinTheirBudgets() throws Exception {
        sql(
                "CREATE TABLE big TBLPROPERTIES ('compression' = 'uncompressed') AS SELECT repeat(md5(string(id)), 32) AS text FROM range(0, 40000, 1, 1)");
        long before = S3.relay().bytesReceived();
        Process worker = JavaProcess.start(
                PrefetchWorker.class,
                "2g",
                folder("_prefetch.log"),
                "" + S3.relay().port(),
                store("big").paths().root());
        try {
            assertThat(worker.inputReader().readLine()).isEqualTo("paused");
            for (long seen = -1; seen != S3.relay().bytesReceived(); Thread.sleep(1000)) {
                seen = S3.relay().bytesReceived();
            }

            assertThat((S3.relay().bytesReceived() - before) / PrefetchWorker.TASKS)
                    .isBetween(8L << 20, 16L << 20);

            worker.getOutputStream().close();
            assertThat(worker.inputReader().readLine()).isEqualTo("[" + 40000 * 1024 + "]");
        } finally {
            worker.destroyForcibly();
        }
    }
}
