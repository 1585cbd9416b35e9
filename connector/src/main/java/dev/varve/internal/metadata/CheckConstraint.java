package dev.varve.internal.metadata;

import dev.varve.internal.types.Schema;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A condition that is true or NULL for every row of every branch.
 *
 * @param condition an expression in Spark SQL
 * @param fields the ids of the columns and struct members that the condition reads
 * @param settings the Spark settings that decide what the condition means, such as the time zone of its literals
 */
public record CheckConstraint(String name, String condition, List<Integer> fields, Map<String, String> settings)
        implements Serializable {
    public CheckConstraint {
        Objects.requireNonNull(name);
        Objects.requireNonNull(condition);
        fields = List.copyOf(fields);
        settings = Collections.unmodifiableMap(new TreeMap<>(settings));
    }

    /** The ids of the top-level columns that hold the {@link #fields}. */
    public Set<Integer> columns(Schema schema) {
        return fields.stream().map(id -> schema.path(id).get(0).id()).collect(Collectors.toSet());
    }

    @Override
    public String toString() {
        return name + " CHECK (" + condition + ")";
    }
}
