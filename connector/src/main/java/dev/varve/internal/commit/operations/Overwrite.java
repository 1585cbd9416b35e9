package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.SnapshotBuilder;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.FootprintScope;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.RowChange;
import dev.varve.internal.metadata.manifests.ManifestEntry.EmptyEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.RemovalEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import dev.varve.internal.table.EmptyPartitionRecord;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.commons.collections4.ListUtils;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the rows of a scope: an overwrite by filter, by partition or by window, or a truncation.
 *
 * @param removed the fragments that lie wholly in the scope
 * @param partlyDeleted the deletions from the fragments that lie only partly in the scope
 * @param empties the partitions that were computed and got no row
 * @param sourceDataHash gives the source hash to record for each partition that is written
 * @param replacedRows the number of rows outside the scope that new rows with the same key have updated
 */
public record Overwrite(
        List<NewFragment> added,
        List<LiveFragment> removed,
        List<RowChange> partlyDeleted,
        List<FragmentPlacement> empties,
        Function<FragmentPlacement, Optional<String>> sourceDataHash,
        Condition condition,
        long replacedRows)
        implements Operation {
    public Overwrite(
            List<NewFragment> added,
            List<LiveFragment> removed,
            List<RowChange> partlyDeleted,
            List<FragmentPlacement> empties,
            Function<FragmentPlacement, Optional<String>> sourceDataHash,
            Condition condition) {
        this(added, removed, partlyDeleted, empties, sourceDataHash, condition, 0);
    }
    /**
     * The condition that selects the rows to replace.
     *
     * @param columns the top-level columns that it tests; empty if whole partitions are replaced
     */
    public record Condition(ScanScope scope, Set<Integer> columns) {}
    /** A {@link #sourceDataHash} that gives every partition the same hash, or none. */
    public static Function<FragmentPlacement, Optional<String>> sameHash(@Nullable String hash) {
        return partition -> Optional.ofNullable(hash);
    }

    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(Footprint.ofStatement(read(), partlyDeleted, removed));
    }

    /** This overwrite with other new fragments, and with the changes by which new rows replace stored ones outside the scope. */
    public Overwrite replacing(List<NewFragment> fragments, List<RowChange> changes, long rows) {
        return new Overwrite(
                fragments, removed, ListUtils.union(partlyDeleted, changes), empties, sourceDataHash, condition, rows);
    }

    @Override
    public Operation relocated(UnaryOperator<Relocator.Changes> relocate) {
        Relocator.Changes now = relocate.apply(new Relocator.Changes(partlyDeleted, removed));
        return new Overwrite(added, now.removed(), now.changed(), empties, sourceDataHash, condition, replacedRows);
    }

    @Override
    public boolean writesOnlyManifests() {
        return true;
    }

    @Override
    public void applyTo(VersionBuilder next) {
        DefinitionCheck.checkValuesFit(next);
        Stamp stamp = Stamp.inherited(null);
        SnapshotBuilder builder = SnapshotBuilder.ofBranch(next);
        builder.change(partlyDeleted, removed, stamp);
        added.forEach(fragment -> builder.add(List.of(fragment), stamp(fragment.placement())));
        empties.forEach(partition -> builder.addEntryWithoutFiles(EmptyEntry.added(partition, stamp(partition))));
        if (condition.columns().isEmpty()) {
            // Whole partitions are replaced, so an earlier empty entry in the scope is out of date. A removal entry
            // with no rows replaces it.
            ScanScope whole = new FootprintScope(
                    new Footprint(read(), Map.of()), next.base().structure());
            FragmentListing.of(next.store(), next.branch(next.context().ref()), whole).empties().stream()
                    .filter(EmptyPartitionRecord::computed)
                    .forEach(empty -> builder.addEntryWithoutFiles(new RemovalEntry(empty.placement(), 0, 0, stamp)));
        }
        builder.finishWrite(OperationKind.OVERWRITE, builder.counts(replacedRows));
    }

    private Stamp stamp(FragmentPlacement partition) {
        return Stamp.inherited(sourceDataHash.apply(partition).orElse(null));
    }

    private ReadSet read() {
        return new ReadSet(condition.scope(), condition.columns(), Set.of(), true);
    }
}
