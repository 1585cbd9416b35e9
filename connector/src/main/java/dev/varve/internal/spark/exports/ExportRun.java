package dev.varve.internal.spark.exports;

import dev.varve.VarveException;
import dev.varve.internal.errors.Retry;
import dev.varve.internal.table.TableState;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.spark.sql.SparkSession;

/**
 * The order of an export's steps: pin, write, commit, delete, release. Readers see only the commit, nothing is deleted
 * on failure, and each step starts from what it finds, so the next run finishes one that stopped anywhere.
 */
final class ExportRun {
    private static final int ATTEMPTS = 5;

    private ExportRun() {}

    static Exports.Outcome publish(
            SparkSession spark, TableState table, ExportTarget target, Supplier<Instant> olderThan) {
        return retrying("export " + table.name() + " to", target, () -> attempt(spark, table, target, olderThan));
    }

    static boolean remove(SparkSession spark, TableState table, ExportTarget target) {
        return retrying("remove the export", target, () -> {
            ExportedTable export = new ExportedTable(spark, target);
            if (export.objection(table).isPresent()) {
                return false;
            }
            if (export.exists()) {
                export.drop();
            }
            export.folder().clear();
            return export.exists();
        });
    }

    @SuppressWarnings("ReferenceEquality") // Iceberg's builder returns the same metadata if nothing changed.
    private static Exports.Outcome attempt(
            SparkSession spark, TableState known, ExportTarget target, Supplier<Instant> olderThan) {
        ExportedTable export = new ExportedTable(spark, target);
        // Read after the export, so that no run takes it back to an older snapshot.
        TableState table = known.refreshed();
        export.objection(table).ifPresent(refusal -> {
            throw refusal;
        });
        ExportChanges delta = new ExportChanges(table, export);
        ExportPins pins = new ExportPins(spark, table, target);
        pins.hold();

        ExportHistory history = new ExportHistory(export.operations().io());
        TableMetadata next = export.claim(delta.laidOut(), table);
        if (!delta.isEmpty() || next != export.start() || export.hintLags()) {
            next = delta.stage(spark, next);
        }
        // Whoever wrote these began before our commit, and a new snapshot makes theirs fail. So none comes into use
        // later.
        List<Path> listed = export.folder().exportedFiles();
        if (next == export.start() && !unused(listed, history.fileNames(next)).isEmpty()) {
            next = delta.stage(spark, next);
        }
        next = history.expire(next, olderThan.get());
        List<Path> garbage = unused(listed, history.fileNames(next));
        TableMetadata published = next == export.start() ? next : export.commit(next);
        export.folder().delete(garbage);

        // A pin on a newer snapshot belongs to a run that has yet to commit.
        Set<Long> shown = published.snapshots().stream()
                .flatMap(snapshot -> ExportHistory.source(snapshot).stream())
                .collect(Collectors.toSet());
        pins.release(id -> id < table.snapshot().id() && !shown.contains(id));
        return delta.outcome(target, published);
    }

    private static List<Path> unused(List<Path> files, Set<String> usedNames) {
        return files.stream()
                .filter(file -> !usedNames.contains(file.getName()))
                .toList();
    }

    private static <T> T retrying(String action, ExportTarget target, IOSupplier<T> work) {
        try {
            return Retry.upTo(ATTEMPTS).on(ExportRun::lostRace).run(attempt -> Uncheck.get(work));
        } catch (VarveException e) {
            throw e;
        } catch (RuntimeException e) {
            throw VarveException.of(
                    "VARVE_EXPORT_FAILED",
                    "Could not " + action + " " + target.name() + ": " + e + ".",
                    "Remove the cause and call again, which finishes the work; or give the export up with drop_export.",
                    e);
        }
    }

    /** A file can be missing because the winner of a race cleans the loser's files away. */
    private static boolean lostRace(RuntimeException failure) {
        return failure instanceof CommitFailedException
                || failure instanceof AlreadyExistsException
                || failure instanceof NotFoundException;
    }
}
