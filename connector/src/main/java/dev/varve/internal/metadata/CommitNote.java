package dev.varve.internal.metadata;

import org.jspecify.annotations.Nullable;

/**
 * What a snapshot records about the reason for its commit.
 *
 * @param userMetadata the user's own text
 * @param dataRetention whether the commit did nothing but delete rows that were past {@code data-retention}
 */
public record CommitNote(@Nullable String userMetadata, boolean dataRetention) {
    public static final CommitNote NONE = new CommitNote(null, false);
}
