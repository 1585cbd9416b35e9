package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.benchmark.Relay;
import dev.varve.benchmark.S3Server;
import dev.varve.internal.spark.catalyst.SessionCatalogs;
import dev.varve.internal.spark.session.BackedByTable;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.storage.TableStore;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two processes write to one table on S3 under a jdbc catalog, while they are killed and the database crashes. */
@Timeout(600)
class PostgresProcessTest extends LakeTest {
    private static final int LIVES = 2;
    private static Relay relay;

    private final Postgres postgres = Postgres.server();
    private final List<String> printed = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void startS3() throws Exception {
        String program = System.getProperty("varve.weed");
        Assumptions.assumeTrue(program != null, "There is no S3 server; set -Dvarve.weed");
        relay = new Relay(S3Server.start(program).port());
    }

    @Override
    Map<String, String> storage() {
        Map<String, String> settings = new HashMap<>(S3Server.s3aSettings(relay.port()));
        postgres.options().forEach((option, value) -> settings.put("spark.sql.catalog.lake." + option, value));
        settings.putAll(Map.of(
                "spark.sql.catalog.lake.type",
                "jdbc",
                WAREHOUSE_KEY,
                "s3a://" + S3Server.BUCKET + "/lake",
                "fs.s3a.fast.upload.buffer",
                "array"));
        return settings;
    }

    @Test
    void noAcknowledgedCommitIsLostAndAReaderByPathSeesWholeVersions() throws Exception {
        sql("CREATE TABLE t AS SELECT id, 0L AS batch, 0 AS n FROM range(0, " + CatalogWorker.BATCH_ROWS + ", 1, 2)");
        String location = ((BackedByTable) SessionCatalogs.table(spark, "t").orElseThrow())
                .state()
                .store()
                .paths()
                .root();
        TableStore folder = Sessions.store(spark, location, Map.of());
        List<FutureTask<Void>> writers = List.of(livesOf(1), livesOf(2));

        int crashes = 0;
        while (!writers.stream().allMatch(FutureTask::isDone)) {
            assertWhole(spark.read().format("varve").load(location));
            if (count("done") >= 6 * (crashes + 1)) {
                postgres.crash();
                postgres.start();
                crashes++;
            }
            Thread.sleep(1000);
        }
        for (FutureTask<Void> writer : writers) {
            writer.get();
        }
        assertThat(crashes).isGreaterThanOrEqualTo(2);

        rows("TABLE t");
        long copied = folder.latest().version();
        killBetweenCommitAndCopy();
        assertThat(folder.latest().version()).isEqualTo(copied);
        assertWhole(spark.read().format("varve").load(location));
        List<String> batches = rows("SELECT DISTINCT batch FROM t");
        assertThat(folder.latest().version()).isEqualTo(copied + 1);

        assertThat(batches)
                .contains("99000000")
                .containsAll(steps("done append"))
                .noneMatch(steps("failed append")::contains);
        assertThat(number("SELECT max(n) FROM t"))
                .isPositive()
                .isBetween(count("done update"), count("begin update") - count("failed update"));
        assertWhole(spark.table("t"));
        assertThat(rows(call("verify('t', true)"))).isEmpty();
        assertRefused(
                () -> spark.table("t").write().format("varve").mode("append").save(location), "VARVE_CATALOG_COMMITS");
    }

    private static void assertWhole(Dataset<Row> table) {
        assertThat(rows(table.groupBy("batch")
                        .agg(
                                functions.expr("count(*)"),
                                functions.expr("count(DISTINCT id)"),
                                functions.expr("count(DISTINCT n)"))
                        .drop("batch")))
                .containsOnly("10,10,1");
    }

    private FutureTask<Void> livesOf(int writer) {
        FutureTask<Void> lives = new FutureTask<>(() -> {
            Random random = new Random(writer);
            for (int life = 0; life < LIVES; life++) {
                Process worker = start(10 * writer + life);
                int successes = 6 + random.nextInt(4);
                try (BufferedReader out = worker.inputReader()) {
                    for (String line = out.readLine(); line != null; line = out.readLine()) {
                        printed.add(line);
                        if (line.startsWith("done") && --successes == 0) {
                            Thread.sleep(random.nextInt(1500));
                            worker.toHandle().destroyForcibly();
                        }
                    }
                } finally {
                    worker.toHandle().destroyForcibly();
                }
                assertThat(worker.waitFor()).isEqualTo(128 + 9);
            }
            return null;
        });
        new Thread(lives).start();
        return lives;
    }

    /** Kills a writer as it sends the copy of its first commit, and keeps that request from the server. */
    private void killBetweenCommitAndCopy() throws Exception {
        Process worker = start(99);
        relay.setGate(request -> {
            if (request.method().equals("PUT") && request.target().matches(".*/metadata/\\d+\\.json")) {
                worker.destroyForcibly().onExit().join();
                return Relay.Fate.THROTTLED;
            }
            return Relay.Fate.PASSED;
        });
        try {
            assertThat(worker.waitFor()).isEqualTo(128 + 9);
        } finally {
            worker.destroyForcibly();
            relay.setGate(request -> Relay.Fate.PASSED);
        }
    }

    private Process start(int life) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("lake." + namespace + ".t", "" + life));
        storage()
                .forEach((name, value) ->
                        arguments.add((name.startsWith("fs.") ? "spark.hadoop." : "") + name + "=" + value));
        return JavaProcess.start(CatalogWorker.class, "700m", folder("_writers.log"), arguments.toArray(String[]::new));
    }

    private List<String> steps(String words) {
        return printed.stream()
                .filter(line -> line.startsWith(words))
                .map(line -> line.substring(line.lastIndexOf(' ') + 1))
                .toList();
    }

    private long count(String words) {
        return steps(words).size();
    }
}
