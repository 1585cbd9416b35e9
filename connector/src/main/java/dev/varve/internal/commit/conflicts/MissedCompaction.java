package dev.varve.internal.commit.conflicts;

import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TableVersion;
import java.util.List;
import java.util.Set;

/**
 * A compaction that was committed while a statement ran.
 *
 * @param inputs the ids of the fragments that it removed
 * @param outputs the fragments that now hold their rows
 * @param head the newest version, whose schema can read any of these fragments
 */
public record MissedCompaction(Set<Long> inputs, List<LiveFragment> outputs, TableVersion head) {}
