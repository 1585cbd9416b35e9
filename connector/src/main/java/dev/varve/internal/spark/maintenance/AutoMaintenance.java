package dev.varve.internal.spark.maintenance;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.config.ProtectingProperties;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.maintenance.HistoryPolicy;
import dev.varve.internal.maintenance.RewriteGroup;
import dev.varve.internal.maintenance.RewritePlanner;
import dev.varve.internal.maintenance.RewritePolicy;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.session.CommitListener;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.write.InPartitions;
import dev.varve.internal.table.FragmentDiff;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Does a bounded amount of maintenance after each commit that changes rows, if the table has {@code auto-maintain}. It
 * keeps no state: what is due follows from the table alone, so any writer makes up for one that failed.
 */
public final class AutoMaintenance implements CommitListener {
    /** The whole table is looked at whenever its version passes a multiple of this number, and at each new hour. */
    private static final int VERSIONS_BETWEEN_SURVEYS = 100;

    private static final long MICROS_PER_HOUR = TimeUnit.HOURS.toMicros(1);

    /** A partition whose rows have not changed for this long will get few more, so it is merged more thoroughly. */
    private static final Duration QUIET_PERIOD = Duration.ofDays(1);

    /** Expiry reads every version that stays. So it waits until it can remove at least one in this many. */
    private static final int VERSIONS_PER_EXPIRED_ONE = 5;

    @Override
    public void afterCommit(SparkSession spark, TableState table, Operation operation) {
        Snapshot made = table.version()
                .snapshot(table.ref())
                .filter(snapshot -> snapshot.id() == table.version().version())
                .orElse(null);
        if (made == null
                || made.parentId() == null
                || !made.rowsChanged()
                || made.summary().note().dataRetention()
                || !TableSettings.of(table.definition()).maintainsItself()) {
            return;
        }

        Snapshot parent =
                table.history().read(made.id() - 1).snapshot(table.ref()).orElseThrow();
        RewriteOutcome outcome = rewrite(
                spark, table, table.list(changedPartitions(table, parent)).fragments(), RewritePolicy.AFTER_COMMIT);
        long newest = outcome.committed().isEmpty()
                ? made.id()
                : table.refreshed().version().version();
        if (newest / VERSIONS_BETWEEN_SURVEYS != parent.id() / VERSIONS_BETWEEN_SURVEYS
                || made.committedAt() / MICROS_PER_HOUR != parent.committedAt() / MICROS_PER_HOUR) {
            survey(spark, table.refreshed());
        }
    }

    private static ScanScope changedPartitions(TableState table, Snapshot parent) {
        PartitionSpec spec = table.structure().spec();
        return new InPartitions(
                        spec,
                        FragmentDiff.between(table.store(), parent, table.snapshot(), ScanScope.ALL).stream()
                                .flatMap(diff -> Stream.ofNullable(diff.after()))
                                .map(LiveFragment::placement)
                                .filter(placement -> placement.specId() == spec.id())
                                .map(FragmentPlacement::partition)
                                .distinct()
                                .toList())
                .scope(table);
    }

    /** Retention, the partitions that no commit touches any more, and history. */
    private static void survey(SparkSession spark, TableState start) {
        Instant now = Instant.now();
        if (start.ref().equals(TableVersion.MAIN)
                && !ProtectingProperties.of(start.definition()).appendOnly()) {
            RetentionDelete.run(spark, start, now);
        }

        TableState table = start.refreshed();
        long quietSince = Micros.of(now.minus(QUIET_PERIOD));
        List<LiveFragment> quiet = table.list(ScanScope.ALL).fragments().stream()
                .collect(Collectors.groupingBy(live -> live.placement().partitionOnly()))
                .values()
                .stream()
                .filter(partition -> partition.stream()
                        .allMatch(live -> live.updated() < quietSince
                                || live.placement().specId()
                                        != table.structure().defaultSpecId()))
                .flatMap(List::stream)
                .toList();
        rewrite(spark, table, quiet, RewritePolicy.SCHEDULED);

        long floor = table.store().floor();
        long expiring = HistoryPolicy.DEFAULT.floor(table.store(), table.version(), floor, now) - floor;
        if (expiring > 0
                && expiring * VERSIONS_PER_EXPIRED_ONE >= table.version().version() - floor) {
            Maintenance.expireAndRemoveOrphans(table.store(), now);
            Commits.refreshCaches(spark, table.store());
        }
    }

    private static RewriteOutcome rewrite(
            SparkSession spark, TableState table, List<LiveFragment> fragments, RewritePolicy policy) {
        List<RewriteGroup> groups = RewritePlanner.affordable(
                table.definition(), RewritePlanner.plan(table.definition(), fragments, policy, live -> false));
        return groups.isEmpty() ? RewriteOutcome.NONE : new Rewrites(spark, table, "auto-maintain").run(groups, policy);
    }
}
