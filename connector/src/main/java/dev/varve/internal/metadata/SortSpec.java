package dev.varve.internal.metadata;

import java.io.Serializable;
import java.util.List;

/** The top-level columns that writers sort by, ascending with nulls first. Empty means unsorted. */
public record SortSpec(int id, List<Integer> fields) implements Serializable {
    public SortSpec {
        fields = List.copyOf(fields);
    }
}
