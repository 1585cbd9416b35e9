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
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Chooses the fragments that are worth rewriting, and groups them. */
public final class RewritePlanner {
    private static final double MIN_DELETED_SHARE = 0.1;

    private final TableStructure structure;
    private final List<Integer> order;
    private final long targetBytes;
    private final Predicate<LiveFragment> forced;
    private final List<RewriteGroup> groups = new ArrayList<>();

    private RewritePlanner(TableDefinition definition, Predicate<LiveFragment> forced) {
        structure = definition.structure();
        order = structure.sortOrder().fields();
        targetBytes = TableSettings.of(definition).targetFragmentSize();
        this.forced = forced;
    }

    /**
     * Returns groups that share no fragment. Fragments of an earlier partition spec are only moved to their new
     * partitions. Merging them with the fragments that are already there takes a second plan.
     *
     * @param forced the fragments to compact even if nothing is wrong with them
     */
    public static List<RewriteGroup> plan(
            TableDefinition definition, List<LiveFragment> fragments, Predicate<LiveFragment> forced) {
        RewritePlanner planner = new RewritePlanner(definition, forced);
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

    private void finishGroup(List<LiveFragment> pending) {
        if (needsCompaction(pending)) {
            groups.add(new RewriteGroup(RewriteGroup.Kind.COMPACTION, pending));
        } else if (!pending.isEmpty() && new FoldPlan(pending.get(0).fragment(), structure.schema()).isWorthwhile()) {
            groups.add(new RewriteGroup(RewriteGroup.Kind.FOLD, pending));
        }
        pending.clear();
    }

    private boolean mayMerge(List<LiveFragment> cluster) {
        return needsCompaction(cluster) || bytes(cluster) < targetBytes / 2;
    }

    private boolean needsCompaction(List<LiveFragment> fragments) {
        return fragments.size() > 1
                || fragments.stream()
                        .anyMatch(live -> forced.test(live)
                                || hasEarlierSpec(live)
                                || (!order.isEmpty()
                                        && OverlappingFragments.certificate(live, order)
                                                .isEmpty())
                                || live.fragment().files().deletedRows()
                                        >= MIN_DELETED_SHARE * live.fragment().rows());
    }

    private boolean hasEarlierSpec(LiveFragment live) {
        return live.placement().specId() != structure.defaultSpecId();
    }

    private static long bytes(List<LiveFragment> fragments) {
        return new RewriteGroup(RewriteGroup.Kind.COMPACTION, fragments).bytes();
    }
}
