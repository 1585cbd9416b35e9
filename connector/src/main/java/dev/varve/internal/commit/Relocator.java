package dev.varve.internal.commit;

import dev.varve.internal.commit.conflicts.MissedCompaction;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.RowChange;
import java.util.List;

/** Moves a statement's changes from compacted fragments to the fragments that now hold the same rows. */
public interface Relocator {
    /** What a statement does to existing fragments: it changes some, and removes others whole. */
    record Changes(List<RowChange> changed, List<LiveFragment> removed) {
        public static final Changes NONE = new Changes(List.of(), List.of());
    }

    /** Returns changes that have the same effect on the rows, and that name none of the compaction's inputs. */
    Changes relocate(Changes changes, MissedCompaction compaction);
}
