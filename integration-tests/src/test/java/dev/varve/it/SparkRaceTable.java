package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.Committer;
import dev.varve.it.RaceStatements.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;

/** Runs each statement through Spark on a thread of its own, which waits at the first storage call of its commit. */
final class SparkRaceTable implements RaceTable, WatchedFiles.Hook, AutoCloseable {
    private record Running(
            CompletableFuture<Void> held,
            CompletableFuture<Void> released,
            CompletableFuture<Void> ended,
            List<Path> created) {
        Running() {
            this(
                    new CompletableFuture<>(),
                    new CompletableFuture<>(),
                    new CompletableFuture<>(),
                    new CopyOnWriteArrayList<>());
        }
    }

    private final LakeTest lake;
    private final boolean keyed;
    private final List<Running> unfinished = new ArrayList<>();
    private volatile Running current;

    /** A keyed table has {@code id} as its unique key, and runs each upsert of whole rows as a plain INSERT. */
    SparkRaceTable(LakeTest lake, boolean keyed) {
        this.lake = lake;
        this.keyed = keyed;
        lake.sql("CREATE TABLE t (id BIGINT, k BIGINT, ts TIMESTAMP, a BIGINT, b BIGINT) "
                + (keyed
                        ? "TBLPROPERTIES ('unique-key' = 'id', 'event-time-column' = 'ts')"
                        : "PARTITIONED BY (days(ts))"));
    }

    @Override
    public boolean movesChanges() {
        return true;
    }

    @Override
    public boolean isKeyedInsert(RaceStatement statement) {
        return keyed && statement.kind() == Kind.UPSERT_WHOLE_ROWS;
    }

    @Override
    public Runnable begin(RaceStatement statement) {
        Running running = new Running();
        unfinished.add(running);
        current = running;
        new Thread(() -> {
                    try {
                        run(statement);
                        running.ended.complete(null);
                    } catch (Throwable failure) {
                        running.ended.completeExceptionally(failure);
                    }
                })
                .start();
        CompletableFuture.anyOf(running.held, running.ended)
                .exceptionally(failure -> null)
                .join();
        current = null;
        return () -> finish(running);
    }

    private void run(RaceStatement statement) {
        SparkSession.setActiveSession(lake.spark);
        lake.spark
                .conf()
                .set(
                        "spark.sql.sources.partitionOverwriteMode",
                        statement.kind() == Kind.OVERWRITE_PARTITION ? "dynamic" : "static");
        if (statement.kind().isMaintenance()) {
            lake.call(statement.sql());
        } else if (isKeyedInsert(statement)) {
            lake.sql("INSERT INTO t " + StringUtils.substringBetween(statement.sql(), "USING (", ") s ON"));
        } else {
            lake.sql(statement.sql());
        }
    }

    private void finish(Running running) {
        long before = version();
        current = running;
        running.released.complete(null);
        try {
            running.ended.join();
        } catch (CompletionException failure) {
            if (version() == before) {
                assertThat(running.created)
                        .as("the files of a statement that failed with %s", failure)
                        .noneMatch(Files::exists);
            }
            throw failure;
        } finally {
            current = null;
            unfinished.remove(running);
        }
    }

    @Override
    public void at(String call, String path, boolean done) {
        Running running = current;
        if (running == null || done) {
            return;
        }
        if (call.equals("create")) {
            running.created.add(Path.of(path));
        }
        if (!running.held.isDone() && isCommitting()) {
            running.held.complete(null);
            running.released.join();
        }
    }

    /** Holding a commit any later would make it lose its first attempt, and then back off for as long as it was held. */
    private static boolean isCommitting() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(Committer.class.getName())));
    }

    @Override
    public long version() {
        return lake.version();
    }

    @Override
    public List<RaceRow> rows() {
        return lake
                .sql("SELECT id, k, unix_seconds(ts) div 86400, a, b, _updated_at_version FROM t")
                .collectAsList()
                .stream()
                .map(row -> new RaceRow(
                        row.getLong(0), row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5)))
                .sorted(Comparator.comparingLong(RaceRow::id))
                .toList();
    }

    /** Lets the statements end that a failed test has left waiting. */
    @Override
    public void close() {
        for (Running running : unfinished) {
            running.released.complete(null);
            running.ended.exceptionally(failure -> null).join();
        }
    }
}
