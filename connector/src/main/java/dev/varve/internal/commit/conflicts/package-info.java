/**
 * Decides whether an operation can still commit after other writers have committed. It compares what the operation read
 * and changed with what each of those commits changed.
 */
package dev.varve.internal.commit.conflicts;
