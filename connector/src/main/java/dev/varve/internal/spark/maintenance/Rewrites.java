package dev.varve.internal.spark.maintenance;

import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.maintenance.ManifestRewritePolicy;
import dev.varve.internal.maintenance.RewriteGroup;
import dev.varve.internal.maintenance.RewritePlanner;
import dev.varve.internal.maintenance.RewritePolicy;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.table.RefErrors;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.SparkSession;

/** Rewrites the data files or the manifests of one branch. */
public final class Rewrites {
    private static final int MAX_GROUPS_PER_ROUND = 512;
    private static final int MAX_REPLANS = 5;

    private final SparkSession spark;
    private final TableState table;
    private final String procedure;

    /**
     * Fails at once if the table cannot be written, so that no work is wasted. {@code procedure} appears in the
     * descriptions of the Spark jobs.
     */
    public Rewrites(SparkSession spark, TableState table, String procedure) {
        this.spark = spark;
        this.table = table.requireWritable();
        this.procedure = procedure;
        TableVersion version = table.version();
        table.store().checkWritable(version);
        table.store().checkWritable(TableSettings.of(version.definition()).singleWriter());
        if (!version.fits(table.snapshot())) {
            throw RefErrors.outdated(table.store(), table.ref());
        }
    }

    /**
     * Compacts and folds the fragments that need it.
     *
     * @param where a SQL condition: only fragments with a row that may pass it are rewritten
     * @param force whether to compact them even if nothing is wrong with them
     */
    public RewriteOutcome dataFiles(Optional<String> where, boolean force) {
        FragmentChoice choice = new FragmentChoice(spark, where, procedure);
        long firstNew = table.version().definition().counters().nextFragmentId();
        return planAndRun(choice, live -> force && live.fragment().id() < firstNew, RewritePolicy.EVERYTHING);
    }

    /** Like {@link #dataFiles}, but leaves large fragments alone until the gain is worth their rewrite. */
    RewriteOutcome dueDataFiles() {
        return planAndRun(
                new FragmentChoice(spark, Optional.empty(), procedure), live -> false, RewritePolicy.SCHEDULED);
    }

    /** Regroups the manifests if that can improve anything, and returns those that the branch has then. */
    public List<ManifestFile> manifests() {
        List<ManifestFile> before = table.store().manifests(table.snapshot());
        return new ManifestRewritePolicy(before).isUseful()
                ? table.store()
                        .manifests(table.at(Commits.commit(spark, table, new RewriteManifests(false))
                                        .version())
                                .snapshot())
                : before;
    }

    /**
     * Rewrites the groups in rounds, and commits after each, so that a failure loses little work. A round is large
     * enough to keep every core busy with a few tasks.
     */
    RewriteOutcome run(List<RewriteGroup> groups, RewritePolicy policy) {
        double roundBytes = (double) Jobs.tasks(spark)
                * TableSettings.of(table.version().definition()).targetFragmentSize();
        RewriteOutcome outcome = RewriteOutcome.NONE;
        int to = 0;
        while (to < groups.size()) {
            int from = to;
            for (long bytes = 0; to < groups.size() && to - from < MAX_GROUPS_PER_ROUND && bytes < roundBytes; to++) {
                bytes += groups.get(to).bytes();
            }
            String description =
                    procedure + " of " + table.name() + ": groups " + (from + 1) + " to " + to + " of " + groups.size();
            outcome = outcome.plus(
                    new RewriteRound(spark, table.refreshed(), policy).run(description, groups.subList(from, to)));
        }
        return outcome;
    }

    /**
     * Plans and runs the rewrites. A first pass moves the rows of earlier partition specs to their new partitions, so
     * that the second pass can merge them with the rows that are already there.
     */
    private RewriteOutcome planAndRun(FragmentChoice choice, Predicate<LiveFragment> forced, RewritePolicy policy) {
        Function<TableState, List<RewriteGroup>> plan =
                state -> RewritePlanner.plan(state.version().definition(), choice.fragmentsOf(state), policy, forced);
        Predicate<RewriteGroup> repartitions =
                group -> group.fragments().get(0).placement().specId()
                        != table.structure().defaultSpecId();
        List<RewriteGroup> groups = plan.apply(table.refreshed());
        if (groups.stream().noneMatch(repartitions)) {
            return runToTheEnd(groups, policy, forced);
        }
        RewriteOutcome moved = runToTheEnd(groups.stream().filter(repartitions).toList(), policy, forced);
        return moved.plus(runToTheEnd(
                plan.apply(table.refreshed()).stream()
                        .filter(repartitions.negate())
                        .toList(),
                policy,
                forced));
    }

    /** Runs the groups. If another commit takes a fragment from one, the fragments that remain are planned and run again. */
    private RewriteOutcome runToTheEnd(
            List<RewriteGroup> groups, RewritePolicy policy, Predicate<LiveFragment> forced) {
        RewriteOutcome outcome = run(groups, policy);
        for (int replans = 0; replans < MAX_REPLANS && !outcome.skipped().isEmpty(); replans++) {
            TableState newest = table.refreshed();
            List<LiveFragment> remaining =
                    List.copyOf(RewriteRound.lookUp(newest, outcome.skipped()).values());
            outcome = outcome.withoutSkipped()
                    .plus(run(RewritePlanner.plan(newest.definition(), remaining, policy, forced), policy));
        }
        return outcome;
    }
}
