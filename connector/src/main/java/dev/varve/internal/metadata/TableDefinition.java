package dev.varve.internal.metadata;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Everything that a user declares about a table, and the counters from which new ids are taken. */
public record TableDefinition(
        @JsonProperty("layout") TableStructure structure,
        Map<String, String> properties,
        List<CheckConstraint> constraints,
        @Nullable UniqueKey uniqueKey,
        IdCounters counters)
        implements Serializable {
    public TableDefinition {
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
        constraints = constraints.stream()
                .sorted(Comparator.comparing(CheckConstraint::name))
                .toList();
    }

    public TableDefinition with(TableStructure other) {
        return new TableDefinition(other, properties, constraints, uniqueKey, counters);
    }

    public TableDefinition with(IdCounters other) {
        return new TableDefinition(structure, properties, constraints, uniqueKey, other);
    }

    public TableDefinition withProperties(Map<String, String> other) {
        return new TableDefinition(structure, other, constraints, uniqueKey, counters);
    }

    /** The constraints of this definition that the other lacks. */
    public List<CheckConstraint> constraintsMissingFrom(TableDefinition other) {
        return constraints.stream()
                .filter(constraint -> !other.constraints.contains(constraint))
                .toList();
    }

    /** Whether this definition has a constraint or a key for which rows that were written under the other were not checked. */
    public boolean hasRuleMissingFrom(TableDefinition other) {
        return !constraintsMissingFrom(other).isEmpty() || (uniqueKey != null && !uniqueKey.equals(other.uniqueKey));
    }

    /** This definition's key, if rows that are valid under the other definition may break it. */
    public Optional<UniqueKey> keyNotKeptBy(TableDefinition other) {
        return Optional.ofNullable(uniqueKey).filter(key -> other.uniqueKey == null || !other.uniqueKey.implies(key));
    }
}
