package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;

/**
 * The first step of expiry: declares the versions before {@code floor} expired, then commits a version that changes nothing.
 * A tag or rollback that looked at an older floor must lose to that version or be part of it. So whatever is not reached from
 * that version's refs and exports, or from a version at or above the floor, can be deleted.
 */
public record RaiseFloor(long floor) implements Operation {
    @Override
    public void applyTo(VersionBuilder next) {
        next.checkWritable();
        next.store().raiseFloor(Math.max(0, Math.min(floor, next.head().version())));
    }
}
