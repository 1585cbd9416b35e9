package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;

/**
 * The step of an orphan removal between choosing its files and deleting them. A commit that names one of them either comes
 * before this one, where the removal sees it, or finds the cut-off and fails.
 *
 * @param cutoff the latest time, in microseconds, at which one of the chosen files was begun
 */
public record FenceOrphans(long cutoff) implements Operation {
    @Override
    public void applyTo(VersionBuilder next) {
        next.raiseOrphanFence(cutoff);
    }
}
