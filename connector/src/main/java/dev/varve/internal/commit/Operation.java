package dev.varve.internal.commit;

import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.metadata.TableVersion;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A change to a table. It is computed from one version, the base, and applied to the version that is newest when it
 * commits.
 */
public interface Operation {
    /** Whether the operation creates version 0. Every other operation needs a base version. */
    default boolean createsTable() {
        return false;
    }

    /** The conditions that the newest version must meet. The committer checks the table's UUID itself. */
    default List<VersionPrecondition> preconditions(TableVersion base, String ref) {
        return List.of();
    }

    /**
     * The rows that the operation depends on; empty if there are none. The commit fails if another commit has changed
     * them since the base.
     */
    default Optional<Footprint> footprint() {
        return Optional.empty();
    }

    /**
     * Whether {@link #applyTo} writes nothing but manifests. The committer may then apply the operation while it is
     * still asking whether its version is the newest.
     */
    default boolean writesOnlyManifests() {
        return false;
    }

    /** This operation with its changes to existing fragments replaced, so that it can commit after a compaction of them. */
    default Operation relocated(UnaryOperator<Relocator.Changes> relocate) {
        return this;
    }

    /** Makes the change. It is called once for each attempt. */
    void applyTo(VersionBuilder next);
}
