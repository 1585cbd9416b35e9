package dev.varve.internal.spark.exports;

import dev.varve.VarveException;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.table.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** Publishes tables as Iceberg tables. Loading this class needs no Iceberg. */
public final class Exports {
    private static final Duration GRACE = Duration.ofHours(1);

    /**
     * What one refresh of an export did.
     *
     * @param referenced the number of the table's own files that it added without copying them
     * @param written the number of copies and delete files that it wrote
     * @param kept the number of files that the export already had and still uses
     */
    public record Outcome(
            ExportTarget target,
            long snapshotId,
            long icebergSnapshotId,
            String metadataLocation,
            long rows,
            long referenced,
            long written,
            long kept) {}

    private Exports() {}

    public static List<ExportTarget> of(TableState table) {
        return ExportPins.targets(table.version());
    }

    /**
     * Makes the target show the newest snapshot of main.
     *
     * @param olderThan the export's snapshots that a newer one replaced before this time are removed. The default is an
     *     hour ago, which lets running queries finish, or {@code history-retention} ago if that is shorter.
     */
    public static Outcome export(
            SparkSession spark, TableState table, ExportTarget target, Optional<Instant> olderThan) {
        IcebergLibrary.require();
        return ExportRun.publish(spark, main(table), target, () -> olderThan.orElseGet(() -> endOfGrace(table)));
    }

    /** Makes an existing export show the given version of the table, or a later one. */
    static void follow(SparkSession spark, TableState table, ExportTarget target) {
        IcebergLibrary.require();
        ExportRun.follow(spark, main(table), target, () -> endOfGrace(table));
    }

    /** Refreshes every export of the table, and returns their names. */
    public static List<String> refreshAll(SparkSession spark, TableState table) {
        return refreshAll(spark, table, Optional.empty()).stream()
                .map(outcome -> outcome.target().name())
                .toList();
    }

    /** Refreshes every export. If one fails, the others are still refreshed, and then the failure is thrown. */
    public static List<Outcome> refreshAll(SparkSession spark, TableState table, Optional<Instant> olderThan) {
        List<Outcome> outcomes = new ArrayList<>();
        List<VarveException> failures = new ArrayList<>();
        for (ExportTarget target : of(table)) {
            try {
                outcomes.add(export(spark, table, target, olderThan));
            } catch (VarveException e) {
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
            throw failures.get(0);
        }
        return outcomes;
    }

    /**
     * Removes the Iceberg table and the files written for it. Returns false if the table does not exist, is not this
     * table's export, or was changed by another program.
     */
    public static boolean remove(SparkSession spark, TableState table, ExportTarget target) {
        IcebergLibrary.require();
        return ExportRun.remove(spark, table, target);
    }

    /** Releases all pins of an export, so that the table no longer records it. Returns the number of pins. */
    public static int release(SparkSession spark, TableState table, ExportTarget target) {
        return new ExportPins(spark, main(table), target).release(snapshot -> true);
    }

    private static TableState main(TableState table) {
        return new TableState(table.name(), table.store(), table.version(), TableVersion.MAIN, false);
    }

    private static Instant endOfGrace(TableState table) {
        Duration history = TableSettings.of(table.version().definition()).historyRetention();
        return Instant.now().minus(history.compareTo(GRACE) < 0 ? history : GRACE);
    }
}
