package dev.varve.internal.maintenance;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeRange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses the fragments that are worth rewriting, and groups them. */
public final class RewritePlanner {
    /** After a commit, at most this many times the target size of a fragment is rewritten. */
    private static final int FRAGMENTS_AFTER_COMMIT = 2;

    private final TableStructure structure;
    private final List<Integer> order;
    private final long targetBytes;
    private final List<Integer> searchFields;
    private final Predicate<LiveFragment> forced;
    private final RewritePolicy policy;
    private final List<RewriteGroup> groups = new ArrayList<>();

    private RewritePlanner(TableDefinition definition, RewritePolicy policy, Predicate<LiveFragment> forced) {
        this.policy = policy;
        structure = definition.structure();
        order = structure.sortOrder().fields();
        TableSettings settings = TableSettings.of(definition);
        targetBytes = settings.targetFragmentSize();
        searchFields = settings.searchFields();
        this.forced = forced;
    }

    /**
     * Returns groups that share no fragment. Fragments of an earlier partition spec are only moved to their new
     * partitions. Merging them with the fragments that are already there takes a second plan.
     *
     * @param forced the fragments to compact even if nothing is wrong with them
     */
    public static List<RewriteGroup> plan(
            TableDefinition definition,
            List<LiveFragment> fragments,
            RewritePolicy policy,
            Predicate<LiveFragment> forced) {
        RewritePlanner planner = new RewritePlanner(definition, policy, forced);
        planner.groupNeighbours(fragments.stream()
                .filter(planner::hasEarlierSpec)
                .sorted(Comparator.comparing(
                        live -> live.placement().eventTime(),
                        Comparator.nullsFirst(Comparator.comparingLong(TimeRange::min))))
                .map(List::of)
                .toList());
        fragments.stream()
                .filter(live -> !planner.hasEarlierSpec(live))
                .collect(Collectors.groupingBy(
                        live -> live.placement().partitionOnly(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(partition -> planner.groupNeighbours(planner.clusters(partition)));
        return List.copyOf(planner.groups);
    }

    /** The smallest groups that together stay within what one commit may be followed by. */
    public static List<RewriteGroup> affordable(TableDefinition definition, List<RewriteGroup> groups) {
        long left = bytesAfterCommit(TableSettings.of(definition).targetFragmentSize());
        List<RewriteGroup> chosen = new ArrayList<>();
        for (RewriteGroup group : groups.stream()
                .sorted(Comparator.comparingLong(RewriteGroup::bytes))
                .toList()) {
            left -= group.bytes();
            if (left >= 0 || (chosen.isEmpty() && group.kind() == RewriteGroup.Kind.FOLD)) {
                chosen.add(group);
            }
        }
        return chosen;
    }

    private static long bytesAfterCommit(long targetBytes) {
        return (long) ((double) FRAGMENTS_AFTER_COMMIT * targetBytes);
    }

    /**
     * Divides a partition into clusters, in the order in which they may be merged. Without a sort order each fragment
     * is a cluster, and those worth merging are put next to each other.
     */
    private List<List<LiveFragment>> clusters(List<LiveFragment> partition) {
        return order.isEmpty()
                ? partition.stream()
                        .map(List::of)
                        .sorted(Comparator.comparing(this::mayMerge))
                        .toList()
                : OverlappingFragments.clusters(partition, order);
    }

    /**
     * Merges runs of neighbouring clusters into groups of up to the target size. Skipping a cluster would give the new
     * fragments a key range that overlaps it.
     */
    private void groupNeighbours(List<List<LiveFragment>> clusters) {
        List<LiveFragment> pending = new ArrayList<>();
        long pendingBytes = 0;
        for (List<LiveFragment> cluster : clusters) {
            long bytes = bytes(cluster);
            boolean merges = mayMerge(cluster);
            if (!merges || pendingBytes + bytes > targetBytes) {
                finishGroup(pending);
                pendingBytes = 0;
            }
            pending.addAll(cluster);
            pendingBytes += bytes;
            if (!merges) {
                finishGroup(pending);
                pendingBytes = 0;
            }
        }
        finishGroup(pending);
    }

    /** Compacts those of the neighbours that are worth it, and folds those of the others that need it. */
    private void finishGroup(List<LiveFragment> pending) {
        Map<Boolean, List<LiveFragment>> byNeed =
                pending.stream().collect(Collectors.partitioningBy(this::needsCompaction));
        Set<LiveFragment> chosen = Set.copyOf(policy.choose(
                byNeed.getOrDefault(true, List.of()),
                runs(byNeed.getOrDefault(false, List.of())),
                policy == RewritePolicy.AFTER_COMMIT ? bytesAfterCommit(targetBytes) : Long.MAX_VALUE));
        if (!chosen.isEmpty()) {
            groups.add(new RewriteGroup(
                    RewriteGroup.Kind.COMPACTION,
                    pending.stream().filter(chosen::contains).toList()));
        }
        pending.stream()
                .filter(live -> !chosen.contains(live)
                        && new FoldPlan(live.fragment(), structure.schema(), policy).isWorthwhile())
                .forEach(live -> groups.add(new RewriteGroup(RewriteGroup.Kind.FOLD, List.of(live))));
        pending.clear();
    }

    /** Each small fragment is a run by itself. Large ones that do not overlap form one run, because merging them gains nothing. */
    private List<List<LiveFragment>> runs(List<LiveFragment> fragments) {
        Predicate<LiveFragment> isLarge = live -> !order.isEmpty() && bytes(List.of(live)) >= targetBytes / 2;
        return Stream.concat(
                        fragments.stream().filter(isLarge.negate()).map(List::of),
                        OverlappingFragments.runs(
                                fragments.stream().filter(isLarge).toList(), order)
                                .stream())
                .toList();
    }

    private boolean mayMerge(List<LiveFragment> cluster) {
        return cluster.size() > 1 || needsCompaction(cluster.get(0)) || bytes(cluster) < targetBytes / 2;
    }

    private boolean needsCompaction(LiveFragment live) {
        return forced.test(live)
                || hasEarlierSpec(live)
                || (!order.isEmpty()
                        && OverlappingFragments.certificate(live, order).isEmpty())
                || policy.hasManyDeletedRows(live.fragment())
                || searchFields.stream()
                        .anyMatch(id -> live.fragment().files().lacksSearchIndex(structure.schema(), id));
    }

    private boolean hasEarlierSpec(LiveFragment live) {
        return live.placement().specId() != structure.defaultSpecId();
    }

    private static long bytes(List<LiveFragment> fragments) {
        return new RewriteGroup(RewriteGroup.Kind.COMPACTION, fragments).bytes();
    }
}
