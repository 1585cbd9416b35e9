package dev.varve.internal.metadata;

import java.io.Serializable;

/**
 * Rows that keep their positions for life, and all that an executor needs to read them.
 *
 * @param rows the physical rows, deleted ones included
 */
public record Fragment(long id, int rows, FragmentFiles files, RowLineage lineage) implements Serializable {
    public long liveRows() {
        return rows - files.deletedRows();
    }
}
