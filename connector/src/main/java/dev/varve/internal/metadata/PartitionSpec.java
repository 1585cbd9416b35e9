package dev.varve.internal.metadata;

import java.io.Serializable;
import java.util.List;

/** How rows are divided into partitions. A fragment keeps the spec that it was written under. */
public record PartitionSpec(int id, List<PartitionField> fields) implements Serializable {
    public PartitionSpec {
        fields = List.copyOf(fields);
    }
}
