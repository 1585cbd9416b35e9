package dev.varve.internal.commit;

import dev.varve.internal.metadata.TableVersion;

/**
 * The outcome of a commit that did not fail.
 *
 * @param version the version that the commit made, or the newest version if it was not applied
 * @param applied false if the commit was skipped because its transaction was already recorded. No version then refers
 *     to its files.
 */
public record CommitResult(TableVersion version, boolean applied) {}
