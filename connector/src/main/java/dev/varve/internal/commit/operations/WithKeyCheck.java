package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.KeyCheck;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.metadata.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Wraps an operation that adds rows to a table with a unique key. It conflicts with any commit that added one of its keys. */
public record WithKeyCheck(KeyCheck keys, Operation operation) implements Operation {
    @Override
    public List<VersionPrecondition> preconditions(TableVersion base, String ref) {
        return operation.preconditions(base, ref);
    }

    @Override
    public Optional<Footprint> footprint() {
        Footprint own = operation.footprint().orElseGet(() -> new Footprint(null, Map.of()));
        return Optional.of(new Footprint(own.read(), own.touchedFragments(), keys));
    }

    @Override
    public Operation relocated(UnaryOperator<Relocator.Changes> relocate) {
        return new WithKeyCheck(keys, operation.relocated(relocate));
    }

    @Override
    public boolean writesOnlyManifests() {
        return operation.writesOnlyManifests();
    }

    @Override
    public void applyTo(VersionBuilder next) {
        operation.applyTo(next);
    }
}
