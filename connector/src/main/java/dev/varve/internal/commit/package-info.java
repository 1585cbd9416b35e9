/**
 * Turns an operation into the next version of a table, and retries if another writer commits first. Start with
 * {@link dev.varve.internal.commit.Committer}.
 */
package dev.varve.internal.commit;
