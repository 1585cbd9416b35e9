package dev.varve.internal.metadata;

import dev.varve.internal.types.MetadataField;
import java.io.Serializable;
import java.util.List;

/**
 * Where a fragment's rows came from. The inline values hold for every row, unless the matching field is spilled and its
 * hidden column has a value for the row.
 *
 * @param firstRowId the row id at position 0; each later position adds one
 * @param insertTime in microseconds; unused if the table declares an insert-time column
 * @param spilled the ids of the {@link MetadataField}s that have a hidden column in exactly one data file
 */
public record RowLineage(long firstRowId, long createdAt, long updatedAt, long insertTime, List<Integer> spilled)
        implements Serializable {
    public RowLineage {
        spilled = List.copyOf(spilled);
    }
}
