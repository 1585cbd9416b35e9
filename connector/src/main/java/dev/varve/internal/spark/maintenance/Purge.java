package dev.varve.internal.spark.maintenance;

import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.parquet.FooterFacts;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.Retry;
import dev.varve.internal.maintenance.ErasedValues;
import dev.varve.internal.maintenance.RemainingCopies;
import dev.varve.internal.maintenance.RewriteGroup;
import dev.varve.internal.maintenance.RewritePolicy;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Removes from a branch's files and metadata every value that its rows no longer have. */
public final class Purge {
    private static final int ATTEMPTS = 5;

    private record FileToCheck(long fragment, DataFile file, long rows) implements Serializable {}

    private Purge() {}

    /** Purges the branch, and returns the snapshots, refs, exports and files that may still hold the erased values. */
    public static List<RemainingCopies.Copy> run(SparkSession spark, TableState table) {
        Rewrites rewrites = new Rewrites(spark, table, "purge");
        boolean finished = Retry.upTo(ATTEMPTS)
                .untilPresent(attempt -> Optional.of(groups(spark, table.refreshed()))
                        .filter(groups -> rewriteUndisturbed(rewrites, groups)))
                .isPresent();
        if (!finished) {
            throw ErrorKind.CONFLICT.error(
                    "Cannot finish purging " + table.name()
                            + ": other commits changed the fragments that it was rewriting " + ATTEMPTS
                            + " times in a row.",
                    "No row was changed. Run it again when fewer updates and deletes are under way.");
        }
        TableState purged = table.refreshed();
        if (ErasedValues.remainInRemovalEntries(purged.list(ScanScope.ALL))) {
            purged = purged.at(
                    Commits.commit(spark, purged, new RewriteManifests(true)).version());
        }
        return RemainingCopies.find(table.store(), purged.snapshot());
    }

    /**
     * Rewrites the groups, and returns false if another commit changed one of them meanwhile. The rewrite carries such
     * a change over, so its new fragment stores erased values again.
     */
    private static boolean rewriteUndisturbed(Rewrites rewrites, List<RewriteGroup> groups) {
        return fragments(rewrites.run(groups, RewritePolicy.EVERYTHING).committed())
                .equals(fragments(groups));
    }

    private static Set<Fragment> fragments(List<RewriteGroup> groups) {
        return groups.stream()
                .flatMap(group -> group.fragments().stream())
                .map(LiveFragment::fragment)
                .collect(Collectors.toSet());
    }

    /**
     * Plans a compaction of each fragment that stores erased values. A fold would not do, because only a compaction
     * recomputes all statistics, sort keys and time ranges. Each fragment is its own group, so no other is rewritten.
     */
    private static List<RewriteGroup> groups(SparkSession spark, TableState table) {
        ErasedValues erased = new ErasedValues(table.structure());
        List<LiveFragment> fragments = table.list(ScanScope.ALL).fragments();
        List<FileToCheck> toCheck = fragments.stream()
                .filter(live -> !erased.remainIn(live))
                .flatMap(live -> erased.filesWithStructs(
                                live, table.version().definition().counters())
                        .map(file -> fileToCheck(live.fragment(), file)))
                .toList();
        TableAccess files = TaskContexts.access(spark, table.store());
        List<List<Integer>> stored = Jobs.map(
                spark,
                "purge of " + table.name() + ": reading footers",
                toCheck,
                Jobs.tasks(spark),
                each -> FooterFacts.fieldIds(files, each.file, each.rows));
        Set<Long> withDroppedMembers = IntStream.range(0, toCheck.size())
                .filter(i -> stored.get(i).stream().anyMatch(erased::isDropped))
                .mapToObj(i -> toCheck.get(i).fragment)
                .collect(Collectors.toSet());
        return fragments.stream()
                .filter(live -> withDroppedMembers.contains(live.fragment().id()) || erased.remainIn(live))
                .map(live -> new RewriteGroup(RewriteGroup.Kind.COMPACTION, List.of(live)))
                .toList();
    }

    private static FileToCheck fileToCheck(Fragment fragment, DataFile file) {
        long rows = fragment.files().overlays().stream()
                .filter(overlay -> overlay.file().equals(file))
                .mapToLong(Overlay::rows)
                .findFirst()
                .orElse(fragment.rows());
        return new FileToCheck(fragment.id(), file, rows);
    }
}
