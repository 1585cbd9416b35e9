package dev.varve.internal.metadata;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Top-level columns in which no two rows of a branch have the same values. NULL equals NULL here.
 *
 * @param sequence the column whose greater value wins when two rows have the same key; absent if there is none
 */
public record UniqueKey(
        List<Integer> fields,
        OnDuplicate onDuplicate,
        @Nullable Integer sequence) implements Serializable {
    /** What an insert does with a row whose key exists already. */
    public enum OnDuplicate {
        REPLACE,
        IGNORE,
        FAIL
    }

    public UniqueKey {
        fields = List.copyOf(fields);
        Objects.requireNonNull(onDuplicate);
    }

    /** Whether every set of rows that is unique by this key is unique by the other too. */
    public boolean implies(UniqueKey other) {
        return other.fields.containsAll(fields);
    }

    /** Whether rows with the same key always lie in the same partition of a spec. */
    public boolean determines(PartitionSpec spec) {
        return spec.fields().stream().allMatch(field -> fields.contains(field.sourceId()));
    }

    /** The key's columns, and the sequence column. */
    public List<Integer> columns() {
        return Stream.concat(fields.stream(), Stream.ofNullable(sequence)).toList();
    }
}
