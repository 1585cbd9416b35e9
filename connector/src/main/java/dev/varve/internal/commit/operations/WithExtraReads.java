package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.table.ScanScope;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Wraps an operation whose statement also read other rows of the table, for example in a subquery or a self-join. Those
 * reads are checked for conflicts too.
 */
public record WithExtraReads(ReadSet read, Operation operation) implements Operation {
    @Override
    public List<VersionPrecondition> preconditions(TableVersion base, String ref) {
        return operation.preconditions(base, ref);
    }

    @Override
    public Optional<Footprint> footprint() {
        Footprint own = operation.footprint().orElseGet(() -> new Footprint(null, Map.of()));
        return Optional.of(
                new Footprint(own.read() == null ? read : union(own.read(), read), own.touchedFragments(), own.keys()));
    }

    @Override
    public Operation relocated(UnaryOperator<Relocator.Changes> relocate) {
        return new WithExtraReads(read, operation.relocated(relocate));
    }

    @Override
    public boolean writesOnlyManifests() {
        return operation.writesOnlyManifests();
    }

    @Override
    public void applyTo(VersionBuilder next) {
        operation.applyTo(next);
    }

    private static ReadSet union(ReadSet a, ReadSet b) {
        return new ReadSet(
                new UnionScope(a.scope(), b.scope()),
                union(a.conditionColumns(), b.conditionColumns()),
                union(a.readColumns(), b.readColumns()),
                a.inserts() || b.inserts(),
                a.dependsOnUntouchedRows() || b.dependsOnUntouchedRows());
    }

    private static Set<Integer> union(Set<Integer> a, Set<Integer> b) {
        return Stream.concat(a.stream(), b.stream()).collect(Collectors.toSet());
    }

    private record UnionScope(ScanScope a, ScanScope b) implements ScanScope {
        @Override
        public boolean mayMatch(ManifestBounds manifest) {
            return a.mayMatch(manifest) || b.mayMatch(manifest);
        }

        @Override
        public boolean mayMatch(FragmentPlacement placement) {
            return a.mayMatch(placement) || b.mayMatch(placement);
        }

        @Override
        public boolean mayMatch(LiveFragment fragment) {
            return a.mayMatch(fragment) || b.mayMatch(fragment);
        }
    }
}
