package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;

/**
 * Raises the orphan fence. An orphan removal commits this after it has chosen its files and before it deletes them. If
 * a commit that refers to one of those files comes earlier, the removal sees it and keeps the file. If it comes later,
 * it sees the cut-off and fails.
 *
 * @param cutoff the latest time, in microseconds, at which one of the chosen files was begun
 */
public record FenceOrphans(long cutoff) implements Operation {
    @Override
    public void applyTo(VersionBuilder next) {
        next.raiseOrphanFence(cutoff);
    }
}
