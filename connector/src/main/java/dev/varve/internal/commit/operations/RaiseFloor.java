package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;

/**
 * The first step of expiry. It marks the versions before {@code floor} as expired, and then commits a version that
 * changes nothing.
 *
 *
 * <p>A concurrent tag or rollback may have seen the old floor. If it commits first, the new version includes it.
 * Otherwise it retries and sees the new floor. Expiry can therefore delete every file that is not reachable from the
 * new version's refs and exports, or from a version at or above the floor.
 */
public record RaiseFloor(long floor) implements Operation {
    @Override
    public void applyTo(VersionBuilder next) {
        next.checkWritable();
        next.store().raiseFloor(Math.max(0, Math.min(floor, next.head().version())));
    }
}
