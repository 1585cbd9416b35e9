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
 * Refreshes or removes an export. A refresh takes these steps:
 *
 * <ol>
 *   <li>Pin the Varve snapshot, so that expiry keeps its files.
 *   <li>Write the copies and manifests.
 *   <li>Commit to the Iceberg table. Readers see no change before this step.
 *   <li>Delete the export's files that no Iceberg snapshot uses.
 *   <li>Release the pins of the older Varve snapshots that the export no longer shows.
 * </ol>
 *
 * <p>A run that fails does not clean up, because its commit may have succeeded. Each step works from the state that it
 * finds, so the next run finishes the work.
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

    @SuppressWarnings("ReferenceEquality") // Iceberg's builder returns the same metadata if nothing changed.
    private static Exports.Outcome attempt(
            SparkSession spark, TableState staleTable, ExportTarget target, Supplier<Instant> olderThan) {
        ExportedTable export = new ExportedTable(spark, target);
        // Read the table after opening the export. In the other order, a concurrent run could export a newer snapshot
        // in between, and this run would replace it with an older one.
        TableState table = staleTable.refreshed();
        export.reasonToRefuse(table).ifPresent(refusal -> {
            throw refusal;
        });
        ExportChanges changes = new ExportChanges(table, export);
        ExportPins pins = new ExportPins(spark, table, target);
        pins.pinSnapshot();

        ExportHistory history = new ExportHistory(export.operations().io());
        TableMetadata next = export.withExportProperties(changes.metadataWithDefinition(), table);
        if (!changes.isEmpty() || next != export.start() || export.isHintStale()) {
            next = changes.stage(spark, next);
        }
        // List the files before committing. An unused file may belong to a concurrent run, but that run began before
        // this commit, and a new snapshot makes its own commit fail. So the file is safe to delete, provided that this
        // run commits a snapshot. If there are unused files, it does so even when nothing else has changed.
        List<Path> listed = export.folder().exportedFiles();
        if (next == export.start() && !unused(listed, history.fileNames(next)).isEmpty()) {
            next = changes.stage(spark, next);
        }
        next = history.expire(next, olderThan.get());
        List<Path> unusedFiles = unused(listed, history.fileNames(next));
        TableMetadata published = next == export.start() ? next : export.commit(next);
        export.folder().delete(unusedFiles);

        // A pin on a newer snapshot belongs to a run that has yet to commit.
        Set<Long> shown = published.snapshots().stream()
                .flatMap(snapshot -> ExportHistory.source(snapshot).stream())
                .collect(Collectors.toSet());
        pins.release(id -> id < table.snapshot().id() && !shown.contains(id));
        return changes.outcome(target, published);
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

    /** A missing file counts as a lost race too, because the winner deletes the files that the loser has written. */
    private static boolean lostRace(RuntimeException failure) {
        return failure instanceof CommitFailedException
                || failure instanceof AlreadyExistsException
                || failure instanceof NotFoundException;
    }
}
