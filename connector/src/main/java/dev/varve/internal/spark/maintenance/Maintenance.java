package dev.varve.internal.spark.maintenance;

import dev.varve.VarveException;
import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.config.ProtectingProperties;
import dev.varve.internal.maintenance.DataRetention;
import dev.varve.internal.maintenance.DueMaintenance;
import dev.varve.internal.maintenance.DueMaintenance.Step;
import dev.varve.internal.maintenance.HistoryPolicy;
import dev.varve.internal.maintenance.ManifestRewritePolicy;
import dev.varve.internal.maintenance.OrphanFiles;
import dev.varve.internal.maintenance.SnapshotExpiry;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.spark.exports.Exports;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.storage.TableFiles;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Does whatever maintenance is due on a table's main branch. */
public final class Maintenance {

    private Maintenance() {}

    /** Runs all steps, and returns those that had something to do. */
    public static List<Step> run(SparkSession spark, TableState table) {
        Instant now = Instant.now();
        List<Step> steps = new ArrayList<>();
        try {
            steps.addAll(rewrite(spark, table, now));
        } catch (Exception e) {
            // Rewrites need free space, which only expiry and orphan removal can make. Run those before failing, so
            // that the next run can succeed.
            if (TableFiles.isOutOfSpace(e)) {
                try {
                    expireAndRemoveOrphans(table.store(), now);
                } catch (VarveException also) {
                    e.addSuppressed(also);
                }
            }
            throw e;
        }
        VarveException exportFailure = null;
        try {
            steps.add(Step.exportRefresh(
                    Exports.refreshAll(spark, table.refreshed()).size()));
        } catch (VarveException e) {
            // Carry on and fail at the end, so that an unreachable Iceberg catalog does not block expiry. The export's
            // pins protect the files that it uses.
            exportFailure = e;
        }
        steps.addAll(expireAndRemoveOrphans(table.store(), now));
        if (steps.stream().anyMatch(step -> step.action().equals(Step.EXPIRE_SNAPSHOTS) && step.count() > 0)) {
            Commits.refreshCaches(spark, table.store());
        }
        if (exportFailure != null) {
            throw exportFailure;
        }
        return withWork(steps);
    }

    /** The steps that are due. Each is judged on the table as it is, not as the steps before it would leave it. */
    public static List<Step> preview(TableState table) {
        Instant now = Instant.now();
        List<Step> steps = new ArrayList<>(
                DueMaintenance.of(table.store(), table.version(), now).steps());
        int beforeExpiry = (int) steps.stream()
                .filter(step -> !step.action().equals(Step.EXPIRE_SNAPSHOTS))
                .count();
        steps.add(beforeExpiry, Step.exportRefresh(Exports.of(table).size()));
        steps.add(Step.orphanRemoval(OrphanFiles.preview(table.store(), now.minus(OrphanFiles.DEFAULT_AGE))));
        return withWork(steps);
    }

    private static List<Step> rewrite(SparkSession spark, TableState table, Instant now) {
        Rewrites rewrites = new Rewrites(spark, table, "maintain");
        List<Step> steps = new ArrayList<>();
        TableDefinition definition = table.version().definition();
        if (!ProtectingProperties.of(definition).appendOnly()) {
            steps.add(Step.retentionDelete(RetentionDelete.run(spark, table, now)));
        } else {
            DataRetention.cutoff(definition, now)
                    .ifPresent(retention ->
                            steps.add(Step.leftPastRetention(table.list(FragmentPruner.of(table, retention.expired()))
                                    .fragments())));
        }
        RewriteOutcome outcome = rewrites.dueDataFiles();
        Step.dataFileRewrites(outcome.committed()).forEach(steps::add);
        steps.add(Step.leftForLater(outcome.skipped()));
        TableState rewritten = table.refreshed();
        ManifestRewritePolicy manifests =
                new ManifestRewritePolicy(table.store().manifests(rewritten.snapshot()));
        if (manifests.isDue()) {
            Commits.commit(spark, rewritten, new RewriteManifests(false));
            steps.add(Step.manifestRewrite(manifests));
        }
        return steps;
    }

    static List<Step> expireAndRemoveOrphans(TableStore store, Instant now) {
        if (ProtectingProperties.of(store.latest().definition()).keepsAllFiles()) {
            return List.of();
        }
        SnapshotExpiry.Result expired = SnapshotExpiry.run(store, HistoryPolicy.DEFAULT);
        return List.of(
                Step.expiry(expired.versions(), expired.bytes()),
                Step.orphanRemoval(OrphanFiles.remove(store, now.minus(OrphanFiles.DEFAULT_AGE))));
    }

    private static List<Step> withWork(List<Step> steps) {
        return steps.stream().filter(step -> step.count() > 0).toList();
    }
}
