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
    private static final double DELETED_SHARE = 0.1;

    private final TableStructure layout;
    private final List<Integer> order;
    private final long target;
    private final Predicate<LiveFragment> forced;
    private final List<RewriteGroup> groups = new ArrayList<>();

    private RewritePlanner(TableDefinition definition, Predicate<LiveFragment> forced) {
        layout = definition.layout();
        order = layout.sortOrder().fields();
        target = TableSettings.of(definition).targetFragmentSize();
        this.forced = forced;
    }

    /**
     * The groups, of which no two share a fragment. Fragments of an earlier spec are only moved to their new partitions;
     * what they then overlap is for the next plan.
     *
     * @param forced the fragments to compact even if nothing is wrong with them
     */
    public static List<RewriteGroup> plan(
            TableDefinition definition, List<LiveFragment> fragments, Predicate<LiveFragment> forced) {
        RewritePlanner planner = new RewritePlanner(definition, forced);
        planner.pack(fragments.stream()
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
                .forEach(partition -> planner.pack(planner.clusters(partition)));
        return List.copyOf(planner.groups);
    }

    /** With no order to keep, small fragments may be joined across the large ones between them. */
    private List<List<LiveFragment>> clusters(List<LiveFragment> partition) {
        return order.isEmpty()
                ? partition.stream()
                        .map(List::of)
                        .sorted(Comparator.comparing(this::mayJoin))
                        .toList()
                : OverlappingFragments.clusters(partition, order);
    }

    /** Joins only neighbours, so that the result overlaps nothing that is left alone. */
    private void pack(List<List<LiveFragment>> clusters) {
        List<LiveFragment> open = new ArrayList<>();
        long openBytes = 0;
        for (List<LiveFragment> cluster : clusters) {
            long bytes = bytes(cluster);
            boolean joins = mayJoin(cluster);
            if (!joins || openBytes + bytes > target) {
                close(open);
                openBytes = 0;
            }
            open.addAll(cluster);
            openBytes += bytes;
            if (!joins) {
                close(open);
                openBytes = 0;
            }
        }
        close(open);
    }

    private void close(List<LiveFragment> open) {
        if (needsCompaction(open)) {
            groups.add(new RewriteGroup(RewriteGroup.Kind.COMPACTION, open));
        } else if (!open.isEmpty() && new FoldPlan(open.get(0).fragment(), layout.schema()).isWorthwhile()) {
            groups.add(new RewriteGroup(RewriteGroup.Kind.FOLD, open));
        }
        open.clear();
    }

    private boolean mayJoin(List<LiveFragment> cluster) {
        return needsCompaction(cluster) || bytes(cluster) < target / 2;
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
                                        >= DELETED_SHARE * live.fragment().rows());
    }

    private boolean hasEarlierSpec(LiveFragment live) {
        return live.placement().specId() != layout.defaultSpecId();
    }

    private static long bytes(List<LiveFragment> fragments) {
        return new RewriteGroup(RewriteGroup.Kind.COMPACTION, fragments).bytes();
    }
}
