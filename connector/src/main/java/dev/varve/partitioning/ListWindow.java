package dev.varve.partitioning;

import dev.varve.VarveException;
import java.util.List;

/**
 * A run of a {@link ListSpace}'s values.
 *
 * @param keys the values in their declared order
 */
public record ListWindow(List<ListKey> keys) implements Window {
    /** Refuses an empty run. */
    public ListWindow {
        keys = List.copyOf(keys);
        if (keys.isEmpty()) {
            throw VarveException.of(WindowRules.INVALID, "The window has no partitions.", "Give at least one.");
        }
    }

    @Override
    public ListKey first() {
        return keys.get(0);
    }

    @Override
    public ListKey last() {
        return keys.get(keys.size() - 1);
    }

    @Override
    public int size() {
        return keys.size();
    }

    @Override
    public boolean contains(PartitionKey key) {
        return key instanceof ListKey value && keys.contains(value);
    }

    @Override
    public String toString() {
        return WindowRules.text(this);
    }
}
