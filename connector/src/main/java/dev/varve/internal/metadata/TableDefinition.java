package dev.varve.internal.metadata;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Everything that a user declares about a table, and the counters from which new ids are taken. */
public record TableDefinition(
        @JsonProperty("layout") TableStructure structure,
        Map<String, String> properties,
        List<CheckConstraint> constraints,
        IdCounters counters)
        implements Serializable {
    public TableDefinition {
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
        constraints = constraints.stream()
                .sorted(Comparator.comparing(CheckConstraint::name))
                .toList();
    }

    public TableDefinition with(TableStructure other) {
        return new TableDefinition(other, properties, constraints, counters);
    }

    public TableDefinition with(IdCounters other) {
        return new TableDefinition(structure, properties, constraints, other);
    }

    public TableDefinition withProperties(Map<String, String> other) {
        return new TableDefinition(structure, other, constraints, counters);
    }

    /** The constraints of this definition that the other lacks. */
    public List<CheckConstraint> constraintsMissingFrom(TableDefinition other) {
        return constraints.stream()
                .filter(constraint -> !other.constraints.contains(constraint))
                .toList();
    }
}
