package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a snapshot's files from expiry for as long as an export uses them.
 *
 * @param snapshotId absent to release the pin
 */
public record PinExport(String name, @Nullable Long snapshotId) implements Operation {
    @Override
    public void applyTo(VersionBuilder next) {
        if (snapshotId == null) {
            next.exports().remove(name);
        } else {
            next.exports().put(name, KeptSnapshots.find(next, snapshotId));
        }
    }
}
