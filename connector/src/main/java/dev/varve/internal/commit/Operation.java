package dev.varve.internal.commit;

import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.Requirement;
import dev.varve.internal.metadata.TableVersion;
import java.util.List;
import java.util.Optional;

/** A change to a table, worked out from one version and applied to whichever is the newest when it commits. */
public interface Operation {
    /** Whether it makes version 0. Every other operation needs the version that it was worked out from. */
    default boolean createsTable() {
        return false;
    }

    /** What must still hold of the newest version, besides the table's UUID. */
    default List<Requirement> requirements(TableVersion base, String ref) {
        return List.of();
    }

    /** The rows that commits since the base must have left alone; empty if it depends on none. */
    default Optional<Footprint> footprint() {
        return Optional.empty();
    }

    /** Makes the change. It is called once for each attempt. */
    void applyTo(VersionBuilder next);
}
