package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.spark.write.RowGuard;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;

/**
 * How a writer treats the rows that a statement updates. Columns are identified by their ordinal in the table.
 *
 * @param clauses the columns that each update clause assigns if the plan is narrowed, and otherwise empty. In a
 *     narrowed plan, only these columns and those that the guards test hold values.
 * @param compared the columns to compare with the stored row if the plan is not narrowed
 * @param marksUnchanged whether a row counts as updated even if no cell differs
 * @param guards what an updated row must pass: one list for each clause if the plan is narrowed, and otherwise one in all
 */
record UpdateRules(List<BitSet> clauses, BitSet compared, boolean marksUnchanged, List<List<RowGuard>> guards)
        implements Serializable {
    boolean isNarrow() {
        return !clauses.isEmpty();
    }
}
