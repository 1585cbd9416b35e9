package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.storage.Registration;

/**
 * Commits a version that changes only who decides the table's commits: a catalog's database, or the folder. The
 * {@link Registration} of the store says which.
 */
public record HandOver() implements Operation {
    @Override
    public void applyTo(VersionBuilder next) {
        next.checkWritable();
    }
}
