package dev.varve.internal.spark.exports;

import dev.varve.VarveException;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.table.TableState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to refresh an export. It takes these steps:
 *
 * <ol>
 *   <li>Pin the Varve snapshot, so that expiry keeps its files.
 *   <li>Write the copies, delete files and manifests.
 *   <li>Commit to the Iceberg table. Readers see no change before this step.
 *   <li>Delete the export's files that no Iceberg snapshot uses.
 *   <li>Release the pins that the export no longer needs.
 * </ol>
 *
 * <p>The last two steps are the cleanup. It has to read the manifests of every Iceberg snapshot, so a refresh that
 * follows a commit does it only now and then.
 *
 * <p>A run that fails does not clean up, because its commit may have succeeded. Each step works from the state that it
 * finds, so the next run finishes the work.
 */
@SuppressWarnings("ReferenceEquality") // Iceberg's builder returns the same metadata if nothing changed.
final class ExportRun {
    private static final int ATTEMPTS = 5;

    /** How many pins of failed or unfinished runs may pile up. Each one makes every version file larger. */
    private static final int MAX_WAITING_PINS = 32;

    private final SparkSession spark;
    private final ExportedTable export;
    private final TableState table;
    private final ExportPins pins;
    private final boolean followsCommit;

    private ExportRun(SparkSession spark, ExportedTable export, TableState staleTable, boolean followsCommit) {
        this.spark = spark;
        this.export = export;
        this.followsCommit = followsCommit;
        // Read the table after opening the export. In the other order, a concurrent run could export a newer snapshot
        // in between, and this run would replace it with an older one.
        table = staleTable.refreshed();
        pins = new ExportPins(spark, table, export.target());
    }

    /** Creates or refreshes an export, and cleans it up. */
    static Exports.Outcome publish(
            SparkSession spark, TableState table, ExportTarget target, Supplier<Instant> olderThan) {
        return retrying(
                spark,
                "export " + table.name() + " to",
                target,
                export -> new ExportRun(spark, export, table, false).refresh(olderThan));
    }

    /**
     * Refreshes an export after the commit that made {@code committed}. If another writer has already exported a later
     * snapshot, there is nothing to do. So a writer does not keep racing for the sake of other writers' commits.
     */
    static void follow(SparkSession spark, TableState committed, ExportTarget target, Supplier<Instant> olderThan) {
        retrying(spark, "export " + committed.name() + " to", target, export -> {
            export.requireFitToFollow(committed);
            ExportRun run = new ExportRun(spark, export, committed, true);
            boolean overtaken = export.shownSnapshot()
                    .filter(id -> id > committed.snapshot().id()
                            && id <= run.table.snapshot().id())
                    .isPresent();
            return overtaken ? Optional.empty() : Optional.of(run.refresh(olderThan));
        });
    }

    static boolean remove(SparkSession spark, TableState table, ExportTarget target) {
        return retrying(spark, "remove the export", target, export -> {
            if (export.reasonToRefuse(table).isPresent()) {
                return false;
            }
            if (export.exists()) {
                export.drop();
            }
            export.folder().clear();
            return export.exists();
        });
    }

    private Exports.Outcome refresh(Supplier<Instant> olderThan) {
        export.reasonToRefuse(table).ifPresent(refusal -> {
            throw refusal;
        });
        TableMetadata start = export.start();
        ExportHistory history = new ExportHistory(export.operations().io());
        long shown = export.shownSnapshot().orElse(-1L);
        if (export.exists() && shown >= 0 && pins.countNewerThan(shown) >= MAX_WAITING_PINS) {
            releaseWaitingPins();
        }
        ExportChanges changes = new ExportChanges(table, export);
        pins.pinSnapshot(unusedPins(start, Math.min(shown, table.snapshot().id())), !followsCommit);

        TableMetadata next = export.withExportProperties(changes.metadataWithDefinition(), table);
        if (!changes.isEmpty() || next != start || export.isHintStale()) {
            next = changes.stage(spark, next);
        }
        if (followsCommit && !ExportHistory.isWorthExpiring(next, olderThan.get())) {
            return changes.outcome(next == start ? start : commit(next));
        }
        // List the files before committing. An unused file may belong to a concurrent run, but that run began before
        // this commit, and a new snapshot makes its own commit fail. So the file is safe to delete, provided that this
        // run commits a snapshot. If there are unused files, it does so even when nothing else has changed.
        List<Path> listed = export.folder().exportedFiles();
        if (next == start && !unused(listed, history.fileNames(next)).isEmpty()) {
            next = changes.stage(spark, next);
        }
        next = history.expire(next, olderThan.get());
        List<Path> unusedFiles = unused(listed, history.fileNames(next));
        TableMetadata published = next == start ? start : commit(next);
        export.folder().delete(unusedFiles);
        pins.release(unusedPins(published, table.snapshot().id()));
        return changes.outcome(published);
    }

    /**
     * Releases the pins of the runs that never committed, and starts over. Some of those runs may still be going. So
     * this first commits a snapshot that changes nothing, which makes their commits fail. If the export accepts no
     * commit at all, this fails too, and no further pin is added.
     */
    private void releaseWaitingPins() {
        TableMetadata published = commit(SnapshotDraft.repeatCurrent(export));
        pins.release(unusedPins(published, table.snapshot().id()));
        throw new CommitFailedException("The export has a new snapshot");
    }

    private TableMetadata commit(TableMetadata next) {
        return export.commit(
                next,
                !followsCommit || TableSettings.of(table.version().definition()).singleWriter());
    }

    /** A pin on the snapshot {@code limit}, or on a newer one, may belong to a run that has yet to commit. */
    private static LongPredicate unusedPins(TableMetadata committed, long limit) {
        Set<Long> needed = ExportHistory.neededPins(committed);
        return id -> id < limit && !needed.contains(id);
    }

    private static List<Path> unused(List<Path> files, Set<String> usedNames) {
        return files.stream()
                .filter(file -> !usedNames.contains(file.getName()))
                .toList();
    }

    private static <T> T retrying(
            SparkSession spark, String action, ExportTarget target, Function<ExportedTable, T> work) {
        for (int attempt = 1; ; attempt++) {
            ExportedTable export = null;
            try {
                export = new ExportedTable(spark, target);
                return work.apply(export);
            } catch (Exception | LinkageError e) {
                // Spark throws checked exceptions without declaring them. An old Iceberg causes a linkage error.
                if (e instanceof InterruptedException) {
                    Thread.currentThread().interrupt();
                }
                if (attempt == ATTEMPTS || Thread.currentThread().isInterrupted() || !lostRace(e, export)) {
                    throw e instanceof VarveException known
                            ? known
                            : VarveException.of(
                                    "VARVE_EXPORT_FAILED",
                                    "Could not " + action + " " + target.name() + ": " + e + ".",
                                    "Remove the cause and call again, which finishes the work; or give the export up with drop_export.",
                                    e);
                }
            }
        }
    }

    /**
     * The winner of a race deletes files that the loser has written or is about to read, so the loser can fail in any
     * way. The Varve snapshot can also be replaced, and expire, before it is pinned.
     */
    private static boolean lostRace(Throwable failure, @Nullable ExportedTable export) {
        return failure instanceof CommitFailedException
                || failure instanceof AlreadyExistsException
                || failure instanceof NotFoundException
                || ErrorKind.CONFLICT.matches(failure)
                || ErrorKind.VERSION_EXPIRED.matches(failure)
                || (export != null && export.wasOvertaken());
    }
}
