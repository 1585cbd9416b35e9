package dev.varve.internal.metadata;

import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** All that a user declares about a table, with the counters from which its ids came. */
public record TableDefinition(TableStructure layout, Map<String, String> properties, IdCounters counters)
        implements Serializable {
    public TableDefinition {
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
    }
}
