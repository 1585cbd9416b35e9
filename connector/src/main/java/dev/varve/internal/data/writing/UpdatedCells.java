package dev.varve.internal.data.writing;

import java.io.Serializable;
import java.util.BitSet;
import java.util.List;

/**
 * How a writer finds the cells that an update changes. Columns are identified by their ordinal in the table.
 *
 * @param clauses the columns that each update clause assigns if the plan is narrowed, and otherwise empty. In a
 *     narrowed plan, the other columns need not hold values.
 * @param compared the columns to compare with the stored row if the plan is not narrowed
 * @param marksUnchanged whether a row counts as updated even if no cell differs
 */
public record UpdatedCells(List<BitSet> clauses, BitSet compared, boolean marksUnchanged) implements Serializable {
    /** For rows that replace stored ones. An identical row changes nothing. */
    public static UpdatedCells ofWholeRows(int columns) {
        BitSet all = new BitSet();
        all.set(0, columns);
        return new UpdatedCells(List.of(), all, false);
    }

    public boolean isNarrow() {
        return !clauses.isEmpty();
    }
}
