package dev.varve.internal.spark.write;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Set;

/**
 * The scope of some partitions of one spec. For fragments of other specs it asks {@code others}, which must match every
 * fragment that may hold rows of these partitions.
 */
record PartitionScope(ScanScope others, int specId, Set<List<Value>> partitions) implements ScanScope {
    @Override
    public boolean mayMatch(ManifestBounds manifest) {
        return others.mayMatch(manifest);
    }

    @Override
    public boolean mayMatch(FragmentPlacement placement) {
        return placement.specId() == specId ? partitions.contains(placement.partition()) : others.mayMatch(placement);
    }

    @Override
    public boolean mayMatch(LiveFragment fragment) {
        return fragment.placement().specId() == specId ? mayMatch(fragment.placement()) : others.mayMatch(fragment);
    }
}
