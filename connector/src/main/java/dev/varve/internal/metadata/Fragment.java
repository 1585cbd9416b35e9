package dev.varve.internal.metadata;

import java.io.Serializable;

/**
 * A group of rows, with everything that an executor needs to read them. A row keeps its position for as long as the
 * fragment exists.
 *
 * @param rows the physical rows, deleted ones included
 */
public record Fragment(long id, int rows, FragmentFiles files, RowLineage lineage) implements Serializable {
    public long liveRows() {
        return rows - files.deletedRows();
    }

    /** This fragment as it would be with other files. */
    public Fragment with(FragmentFiles other) {
        return new Fragment(id, rows, other, lineage);
    }
}
