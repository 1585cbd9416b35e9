package dev.varve.internal.spark.maintenance;

import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.NewFragment;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One task's share of a group that is being rewritten. */
interface RewriteTask extends Serializable {
    /**
     * What a task wrote.
     *
     * @param added the fragments that a compaction made
     * @param folded all the files of a fragment after a fold
     * @param stats the statistics of the columns that a fold rewrote, by field id
     * @param paths the files that are new
     */
    record Output(
            List<NewFragment> added,
            @Nullable FragmentFiles folded,
            Map<Integer, ColumnStats> stats,
            List<String> paths)
            implements Serializable {}

    Output run(ReadContext reading, WriteContext writing, StartedFiles outputs) throws IOException;
}
