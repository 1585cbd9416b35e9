package dev.varve.internal.spark.rowlevel;

import java.io.Serializable;
import java.util.BitSet;
import java.util.List;

/**
 * How a writer treats the rows that a statement updates. Columns go by their ordinal in the table.
 *
 * @param clauses in a narrowed plan, the columns that each update clause assigns, which alone hold values; else empty
 * @param compared otherwise, the columns to compare with the stored row
 * @param marksUnchanged whether a row counts as updated even if no cell differs
 */
record UpdateRules(List<BitSet> clauses, BitSet compared, boolean marksUnchanged) implements Serializable {
    boolean isNarrow() {
        return !clauses.isEmpty();
    }
}
