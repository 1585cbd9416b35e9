package dev.varve.internal.commit;

import dev.varve.internal.metadata.TableVersion;

/**
 * The outcome of a commit that did not fail.
 *
 * @param version the version that it made, or else the newest
 * @param applied false if its transaction was already recorded, so that nothing refers to its files
 */
public record CommitResult(TableVersion version, boolean applied) {}
