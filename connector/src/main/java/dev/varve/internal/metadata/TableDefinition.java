package dev.varve.internal.metadata;

import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** Everything that a user declares about a table, and the counters from which new ids are taken. */
public record TableDefinition(TableStructure layout, Map<String, String> properties, IdCounters counters)
        implements Serializable {
    public TableDefinition {
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
    }
}
