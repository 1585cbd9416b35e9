package dev.varve.internal.spark.maintenance;

import dev.varve.internal.maintenance.RewriteGroup;
import java.util.List;
import org.apache.commons.collections4.ListUtils;

/**
 * What a rewrite of data files did.
 *
 * @param committed the groups that were rewritten
 * @param added the number of fragments that replaced the compacted ones
 * @param skipped the groups that were not, because other commits rewrote or removed their fragments
 */
public record RewriteOutcome(List<RewriteGroup> committed, int added, List<RewriteGroup> skipped) {
    static final RewriteOutcome NONE = new RewriteOutcome(List.of(), 0, List.of());

    public long fragments(RewriteGroup.Kind kind) {
        return committed.stream()
                .filter(group -> group.kind() == kind)
                .mapToLong(group -> group.fragments().size())
                .sum();
    }

    /** The size of the fragments that were compacted or folded. */
    public long bytes() {
        return committed.stream()
                .flatMap(group -> group.fragments().stream())
                .mapToLong(live -> live.fragment().files().valueBytes())
                .sum();
    }

    RewriteOutcome withoutSkipped() {
        return new RewriteOutcome(committed, added, List.of());
    }

    RewriteOutcome plus(RewriteOutcome other) {
        return new RewriteOutcome(
                ListUtils.union(committed, other.committed),
                added + other.added,
                ListUtils.union(skipped, other.skipped));
    }
}
