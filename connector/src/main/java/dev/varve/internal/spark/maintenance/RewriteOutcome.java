package dev.varve.internal.spark.maintenance;

import dev.varve.internal.maintenance.RewriteGroup;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a rewrite of data files did.
 *
 * @param committed the groups that were rewritten
 * @param added the number of fragments that replaced the compacted ones
 * @param skipped the number of groups that were skipped because another commit changed their fragments
 */
public record RewriteOutcome(List<RewriteGroup> committed, int added, int skipped) {
    static final RewriteOutcome NONE = new RewriteOutcome(List.of(), 0, 0);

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

    RewriteOutcome plus(RewriteOutcome other) {
        return new RewriteOutcome(
                Stream.concat(committed.stream(), other.committed.stream()).toList(),
                added + other.added,
                skipped + other.skipped);
    }
}
