package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The races, and a table's whole life, on storage other than the local disk. */
@Tag("slow")
abstract class RemoteStorageTest extends RaceTest {

    private static void atOnce(int threads, IntConsumer action) {
        CyclicBarrier start = new CyclicBarrier(threads);
        IntStream.range(0, threads)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> {
                            org.assertj.core.api.Assertions.assertThatCode(start::await)
                                    .doesNotThrowAnyException();
                            action.accept(i);
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Test
    void ofEightWritersOfOneVersionExactlyOneWins() {
        sql("CREATE TABLE t (id INT)");
        for (int round = 0; round < 6; round++) {
            TableVersion base = store("t").latest();
            List<String> winners = new CopyOnWriteArrayList<>();
            atOnce(8, writer -> {
                TableVersion next = new TableVersion(
                        base.formatVersion(),
                        List.of(),
                        List.of(),
                        base.uuid(),
                        base.version() + 1,
                        UUID.randomUUID().toString(),
                        base.committedAt() + 1,
                        base.generation(),
                        base.definition(),
                        base.refs(),
                        base.exports(),
                        null);
                if (store("t").publisher(false).publish(next)) {
                    winners.add(next.commitUuid());
                }
            });
            assertThat(winners).containsExactly(store("t").latest().commitUuid());
        }
    }

    @Test
    void eightAppendersAllCommit() {
        sql("CREATE TABLE t (writer INT, step INT)");
        atOnce(
                8,
                writer -> IntStream.range(0, 3)
                        .forEach(step -> sql("INSERT INTO t VALUES (" + writer + ", " + step + ")")));
        assertThat(rows("SELECT * FROM t")).hasSize(24).doesNotHaveDuplicates();
        assertThat(version()).isEqualTo(24);
    }

    @Test
    void aLiveExportFollowsConcurrentWriters() {
        String export = storage().get(WAREHOUSE_KEY) + "/" + namespace + "/_export";
        sql("CREATE TABLE t TBLPROPERTIES ('history-retention' = '0', " + ExportingTest.LIVE
                + ") AS SELECT id, 0 AS n FROM range(0, 10, 1, 1)");
        call("export_iceberg('t', '" + export + "')");
        atOnce(4, writer -> sql("INSERT INTO t VALUES (" + (10 + writer) + ", 0)"));
        run("UPDATE t SET n = 1 WHERE id = 1", "DELETE FROM t WHERE id = 2");

        assertThat(ExportingTest.records(spark, export)).hasSize(13).isEqualTo(rows("SELECT * FROM t"));
        assertThat(TableStore.at(export, store("t").conf()).files().readIfPresent("metadata/version-hint.text", 9))
                .hasValueSatisfying(
                        hint -> assertThat(rows(call("export_iceberg('t')").select("metadata_location")))
                                .containsExactly(export + "/metadata/v" + new String(hint, StandardCharsets.UTF_8)
                                        + ".metadata.json"));
    }

    @Test
    void aTableIsMaintainedVerifiedAndDropped() {
        run(
                "CREATE TABLE t PARTITIONED BY (p) AS SELECT id, 0 AS n, 'a b%20+:/' AS p FROM range(100)",
                "INSERT INTO t VALUES (100, 0, 'a b%20+:/')",
                "UPDATE t SET n = 1 WHERE id % 2 = 0",
                "DELETE FROM t WHERE id < 10");
        call("rewrite_data_files(table => 't', force => true)");
        call("expire_snapshots('t', now())");
        store("t").files().write("data/stray.parquet", new byte[1]);

        assertThat(rows(call("remove_orphan_files('t', now() + INTERVAL 5 SECONDS, true)")))
                .singleElement()
                .asString()
                .contains("stray");
        assertThat(rows(call("verify('t')"))).isEmpty();
        assertThat(rows("SELECT count(*), sum(n) FROM t")).containsExactly("91,46");
        sql("DROP TABLE t");
        assertThat(rows("SHOW TABLES")).isEmpty();
        sql("CREATE TABLE t AS SELECT 1 AS id");
        assertThat(version()).isZero();
    }
}
