package dev.varve.internal.metadata;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** Everything that a user declares about a table, and the counters from which new ids are taken. */
public record TableDefinition(
        @JsonProperty("layout") TableStructure structure, Map<String, String> properties, IdCounters counters)
        implements Serializable {
    public TableDefinition {
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
    }
}
