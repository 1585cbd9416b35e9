package dev.varve.internal.commit.conflicts;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.table.ScanScope;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The fragments that could matter to an operation: those that it touches, and those that its condition could match. */
public final class FootprintScope implements ScanScope {
    private final @Nullable ScanScope condition;
    private final Set<FragmentPlacement> touched;
    private final Set<Integer> knownSpecs;

    public FootprintScope(Footprint footprint, TableStructure read) {
        condition = footprint.read() == null ? null : footprint.read().scope();
        touched = footprint.touchedFragments().values().stream()
                .map(Footprint.TouchedFragment::placement)
                .collect(Collectors.toSet());
        knownSpecs = read.specs().stream().map(PartitionSpec::id).collect(Collectors.toSet());
    }

    @Override
    public boolean mayMatch(ManifestBounds manifest) {
        return conditionMayMatch(manifest.specId(), scope -> scope.mayMatch(manifest))
                || touched.stream().anyMatch(manifest::mayHold);
    }

    @Override
    public boolean mayMatch(FragmentPlacement placement) {
        return touched.contains(placement) || conditionMayMatch(placement.specId(), scope -> scope.mayMatch(placement));
    }

    /** Judges by the condition alone. */
    @Override
    public boolean mayMatch(LiveFragment fragment) {
        return conditionMayMatch(
                fragment.placement().specId(),
                scope -> scope.mayMatch(fragment.placement()) && scope.mayMatch(fragment));
    }

    /**
     * Tests the condition. If the spec was added after the statement began, the condition cannot evaluate its
     * partitions, so they count as matching.
     */
    private boolean conditionMayMatch(int specId, Predicate<ScanScope> test) {
        return condition != null && (!knownSpecs.contains(specId) || test.test(condition));
    }
}
