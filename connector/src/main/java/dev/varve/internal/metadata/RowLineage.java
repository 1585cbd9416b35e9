package dev.varve.internal.metadata;

import dev.varve.internal.types.MetadataField;
import java.io.Serializable;
import java.util.List;

/**
 * The ids, versions and insert time of a fragment's rows. The values here apply to every row, unless the field is
 * spilled: then a hidden column stores it, and a value in that column takes precedence.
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
