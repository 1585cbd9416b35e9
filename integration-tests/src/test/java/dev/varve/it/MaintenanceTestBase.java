package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.maintenance.OrphanFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SQLExecution;

/** The base class of the tests of maintenance. */
abstract class MaintenanceTestBase extends LakeTest {
    /** Every cell, and all the lineage that maintenance must keep. */
    List<String> everything() {
        return rows("SELECT *, _row_id, _created_at_version, _updated_at_version, _insert_time FROM t");
    }

    TableStore store() {
        return Sessions.store(spark, folder("t").toString(), Map.of());
    }

    List<LiveFragment> fragments() {
        return FragmentListing.of(store(), store().latest().main(), ScanScope.ALL)
                .fragments();
    }

    /** Calls rewrite_data_files, and returns the fragments compacted, added and folded and the groups skipped. */
    String rewrite(String arguments) {
        return rows(call("rewrite_data_files('t'" + arguments + ")").drop("rewritten_bytes"))
                .get(0);
    }

    void assertSound() {
        assertThat(rows(call("verify('t')"))).isEmpty();
    }

    void assertNoOrphans() {
        assertThat(OrphanFiles.find(store(), Instant.MAX)).isEmpty();
    }

    /** Runs {@code rival}, start to finish, when {@code action} first creates a file under a folder of the table. */
    void race(Runnable action, String under, Runnable rival) {
        assertThat(mayRace(action, under, rival))
                .as("the action created a file under " + under)
                .isTrue();
    }

    /** As {@link #race}, for an action that may have nothing to do. Returns whether the rival ran. */
    boolean mayRace(Runnable action, String under, Runnable rival) {
        AtomicBoolean first = new AtomicBoolean(true);
        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("create") && path.contains("/t/" + under + "/") && first.getAndSet(false)) {
                        CompletableFuture.runAsync(
                                        () -> {
                                            SparkSession.setActiveSession(spark);
                                            spark.sparkContext()
                                                    .setLocalProperty(SQLExecution.EXECUTION_ID_KEY(), null);
                                            rival.run();
                                        },
                                        task -> new Thread(task).start())
                                .join();
                    }
                },
                action);
        return !first.get();
    }
}
