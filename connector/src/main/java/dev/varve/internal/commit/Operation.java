package dev.varve.internal.commit;

import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.Requirement;
import dev.varve.internal.commit.operations.AlterTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateRef;
import dev.varve.internal.commit.operations.CreateTable;
import dev.varve.internal.commit.operations.DeleteRef;
import dev.varve.internal.commit.operations.FastForward;
import dev.varve.internal.commit.operations.FenceOrphans;
import dev.varve.internal.commit.operations.Import;
import dev.varve.internal.commit.operations.Overwrite;
import dev.varve.internal.commit.operations.PinExport;
import dev.varve.internal.commit.operations.RaiseFloor;
import dev.varve.internal.commit.operations.ReplaceTable;
import dev.varve.internal.commit.operations.Rewrite;
import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.commit.operations.Rollback;
import dev.varve.internal.commit.operations.RowDelta;
import dev.varve.internal.commit.operations.WithExtraReads;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.table.SchemaChange;
import java.util.List;
import java.util.Optional;

/** A change to a table, worked out from one version and applied to whichever is the newest when it commits. */
public sealed interface Operation
        permits WithExtraReads,
                SchemaChange.WithWrite,
                CreateTable,
                ReplaceTable,
                AlterTable,
                Append,
                Import,
                Overwrite,
                RowDelta,
                Rewrite,
                RewriteManifests,
                CreateRef,
                DeleteRef,
                FastForward,
                Rollback,
                PinExport,
                RaiseFloor,
                FenceOrphans {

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
