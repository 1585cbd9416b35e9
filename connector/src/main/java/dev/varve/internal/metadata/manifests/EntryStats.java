package dev.varve.internal.metadata.manifests;

import dev.varve.internal.metadata.ColumnStats;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The statistics of one manifest entry, by field id. Those of a stored manifest are parsed when first asked for. */
public interface EntryStats {
    EntryStats NONE = of(Map.of());

    /** Absent means unknown. */
    @Nullable
    ColumnStats get(int fieldId);

    /** The ids of the fields that have statistics. The set may also hold fields that have none. */
    Set<Integer> fieldIds();

    static EntryStats of(Map<Integer, ColumnStats> stats) {
        return new EntryStats() {
            @Override
            public @Nullable ColumnStats get(int fieldId) {
                return stats.get(fieldId);
            }

            @Override
            public Set<Integer> fieldIds() {
                return stats.keySet();
            }
        };
    }
}
