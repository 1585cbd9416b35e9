package dev.varve.internal.spark.maintenance;

import dev.varve.VarveException;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.Retry;
import dev.varve.internal.maintenance.CompactionPlan;
import dev.varve.internal.maintenance.RewriteGroup;
import dev.varve.internal.maintenance.RewritePolicy;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.manifests.FragmentWithChanges;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.spark.session.WritingJobs;
import dev.varve.internal.spark.write.CommitAttempt;
import dev.varve.internal.table.FragmentLookup;
import dev.varve.internal.table.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Rewrites some groups in one Spark job and commits them together. Updates and deletes that are committed meanwhile
 * are carried over. If another commit removes or rewrites a fragment, its group is skipped and the others still commit.
 */
final class RewriteRound {
    private static final int COMMIT_ATTEMPTS = 50;

    private final SparkSession spark;
    private final TableState table;
    private final WriteContext writing;
    private final RewritePolicy policy;

    RewriteRound(SparkSession spark, TableState table, RewritePolicy policy) {
        this.policy = policy;
        this.spark = spark;
        this.table = table;
        // The plan already divides the rows evenly into fragments, so turn off the writer's size limit. Give the writer
        // no list of allowed partition values, because existing rows stay even if their value is no longer declared.
        TableDefinition definition = table.version().definition();
        Map<String, String> properties = new HashMap<>(definition.properties());
        properties.put(TableProperties.TARGET_FRAGMENT_SIZE, Long.toString(Long.MAX_VALUE));
        TableSettings settings = TableSettings.of(definition.withProperties(properties));
        writing = new WriteContext(
                table.name(),
                TaskContexts.access(spark, table.store()),
                definition.structure(),
                settings,
                Map.of(),
                null);
    }

    /**
     * Rewrites the groups. They may have been planned on an earlier version, so their fragments are looked up again.
     */
    RewriteOutcome run(String description, List<RewriteGroup> planned) {
        Map<Long, FragmentWithChanges> current = lookUp(table, planned);
        List<RewriteGroup> groups = planned.stream()
                .flatMap(group -> group.refreshed(current).stream())
                .toList();
        List<WrittenGroup> committed = commit(write(description, groups));
        Set<Long> done = committed.stream().map(each -> firstId(each.group())).collect(Collectors.toSet());
        return new RewriteOutcome(
                committed.stream().map(WrittenGroup::group).toList(),
                committed.stream().mapToInt(each -> each.added().size()).sum(),
                planned.stream().filter(group -> !done.contains(firstId(group))).toList());
    }

    private List<WrittenGroup> write(String description, List<RewriteGroup> groups) {
        List<List<RewriteTask>> tasks = groups.stream().map(this::tasks).toList();
        List<RewriteTask> all = tasks.stream().flatMap(List::stream).toList();
        ReadContext reading = TaskContexts.reading(spark, table);
        WriteContext context = writing;
        Iterator<RewriteTask.Output> outputs = new WritingJobs(spark, new StartedFiles(context))
                .map(description, all, all.size(), (task, files) -> task.run(reading, context, files))
                .iterator();
        List<WrittenGroup> written = new ArrayList<>();
        for (int i = 0; i < groups.size(); i++) {
            written.add(new WrittenGroup(
                    groups.get(i),
                    Stream.generate(outputs::next).limit(tasks.get(i).size()).toList()));
        }
        return written;
    }

    private List<RewriteTask> tasks(RewriteGroup group) {
        if (group.kind() == RewriteGroup.Kind.FOLD) {
            return List.of(new FoldTask(group.fragments().get(0).fragment(), policy));
        }
        CompactionPlan plan = CompactionPlan.of(table.version().definition(), group);
        return plan.tasks().stream()
                .<RewriteTask>map(scan -> new CompactionTask(scan, plan.partition(), plan.fragmentRows()))
                .toList();
    }

    /**
     * Commits the groups that are still valid, and returns them. The commit's base is the newest version, not the one
     * that the job read. That is safe, because {@link RewriteGroup#survives} compares each group with that version. The
     * commit then need not read the versions that were made during the job, which may have expired.
     */
    private List<WrittenGroup> commit(List<WrittenGroup> written) {
        List<WrittenGroup> remaining = new ArrayList<>(written);
        CommitAttempt attempt = new CommitAttempt(writing);
        try {
            return Retry.upTo(COMMIT_ATTEMPTS)
                    .on(ErrorKind.CONFLICT::matches)
                    .untilPresent(number ->
                            remaining.isEmpty() ? Optional.of(remaining) : commitSurvivors(remaining, attempt))
                    .orElse(List.of());
        } finally {
            attempt.abort(paths(remaining));
        }
    }

    /**
     * Removes from {@code remaining} the groups that other commits have rewritten, and commits the rest. Returns empty,
     * so that the caller tries again, if the base version expired meanwhile.
     */
    private Optional<List<WrittenGroup>> commitSurvivors(List<WrittenGroup> remaining, CommitAttempt attempt) {
        TableState base = table.refreshed();
        if (base.version().generation() != table.version().generation()) {
            return Optional.of(List.of());
        }
        try {
            Map<Long, FragmentWithChanges> current =
                    lookUp(base, remaining.stream().map(WrittenGroup::group).toList());
            List<WrittenGroup> conflicting = remaining.stream()
                    .filter(each -> !each.group().survives(current))
                    .toList();
            remaining.removeAll(conflicting);
            attempt.abort(paths(conflicting));
            if (!remaining.isEmpty()) {
                // A statement may have filled a column that the table got after the job began.
                WritingJobs jobs = new WritingJobs(
                        spark,
                        new StartedFiles(TaskContexts.writing(spark, base.name(), base.store(), base.definition())));
                remaining.forEach(each -> each.catchUp(current, work -> jobs.relocate(base, work)));
                attempt.run(() -> Commits.commit(spark, base, WrittenGroup.operation(remaining)), paths(remaining));
            }
            return Optional.of(remaining);
        } catch (VarveException e) {
            if (ErrorKind.MISSING_FILE.matches(e)
                    && base.store().floor() > base.version().version()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    static Map<Long, FragmentWithChanges> lookUp(TableState table, List<RewriteGroup> groups) {
        NavigableMap<Long, FragmentPlacement> wanted = new TreeMap<>();
        groups.forEach(group ->
                group.fragments().forEach(live -> wanted.put(live.fragment().id(), live.placement())));
        return FragmentLookup.of(table.store(), table.store().manifests(table.snapshot()), wanted)
                .fragments();
    }

    private static Stream<String> paths(List<WrittenGroup> written) {
        return written.stream().flatMap(WrittenGroup::paths);
    }

    private static long firstId(RewriteGroup group) {
        return group.fragments().get(0).fragment().id();
    }
}
