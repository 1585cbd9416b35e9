package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connect.service.SparkConnectService;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The grid and the error codes as a Spark Connect client meets them. The server has the extension. */
class ConnectTest extends GridTest {
    private static SparkSession remote;

    @BeforeAll
    static void startServer() {
        SparkSession.setActiveSession(Sparks.EXTENDED);
        SparkEnv.get()
                .conf()
                .set("spark.connect.grpc.binding.address", "127.0.0.1")
                .set("spark.connect.grpc.binding.port", "0");
        SparkSession.setDefaultSession(Sparks.EXTENDED);
        SparkConnectService.start(Sparks.EXTENDED.sparkContext());
        remote = org.apache.spark.sql.connect.SparkSession.builder()
                .remote("sc://127.0.0.1:" + SparkConnectService$.MODULE$.localPort())
                .create();
    }

    @AfterAll
    static void stopServer() {
        remote.stop();
        SparkConnectService.stop(scala.Option.empty(), scala.Option.empty());
    }

    @Override
    SparkSession client(boolean extension) {
        return remote;
    }

    /** A round trip costs more, so the options that are not tried under every naming meet a third of the statements. */
    @Override
    IntStream namingsFor(int option, int statement, int namings) {
        return super.namingsFor(option, statement, namings)
                .filter(naming -> option < OPTIONS_UNDER_EVERY_NAMING || (option + statement) % 3 == 0);
    }

    @Test
    void twoDataFramesOfOneTableKeepTheirOptions() {
        String name = "lake." + namespace + ".t";
        sql(
                "CREATE TABLE t PARTITIONED BY (days(ts)) AS SELECT id, timestamp_seconds(id * 86400) AS ts FROM range(1, 3)");

        Dataset<Row> first = remote.read().option("eventTimeTo", "1970-01-03").table(name);
        Dataset<Row> second =
                remote.read().option("eventTimeFrom", "1970-01-03").table(name);

        assertThat(rows(first.union(second).select("id"))).containsExactly("1", "2");
        assertThat(rows(first.join(second, first.col("id").lt(second.col("id")))
                        .select(first.col("id").as("a"), second.col("id").as("b"))))
                .containsExactly("1,2");
    }

    @Test
    void aClientCanRetryAConflictByItsCondition() {
        sql("CREATE TABLE t AS SELECT 0 AS n");
        String increment = "UPDATE lake." + namespace + ".t SET n = n + 1";
        AtomicBoolean first = new AtomicBoolean(true);
        SparkSession other = otherSession();

        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("create") && path.contains("/metadata/") && first.getAndSet(false)) {
                        CompletableFuture.runAsync(
                                        () -> other.withActive(() -> other.sql(increment)),
                                        task -> new Thread(task).start())
                                .join();
                    }
                },
                () -> assertThatThrownBy(() -> remote.sql(increment))
                        .isInstanceOfSatisfying(
                                SparkThrowable.class,
                                seen -> assertThat(seen.getCondition()).isEqualTo("VARVE_CONFLICT")));
        remote.sql(increment);

        assertThat(rows("SELECT n FROM t")).containsExactly("2");
    }
}
