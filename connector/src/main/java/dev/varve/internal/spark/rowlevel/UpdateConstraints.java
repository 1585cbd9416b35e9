package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.types.Schema;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The constraints that an update can break: those that read a column which it assigns. The stored row satisfies the
 * others already.
 *
 * @param assigned the ordinals of the assigned columns
 */
public record UpdateConstraints(TableDefinition definition, BitSet assigned) {
    List<CheckConstraint> constraints() {
        Schema schema = definition.structure().schema();
        return definition.constraints().stream()
                .filter(constraint -> assigned.stream()
                        .anyMatch(ordinal -> constraint
                                .columns(schema)
                                .contains(schema.fields().get(ordinal).id())))
                .toList();
    }

    /** The ids of the columns that these constraints read, whether or not the update assigns them. */
    public Set<Integer> columns() {
        return constraints().stream()
                .flatMap(constraint -> constraint.columns(definition.structure().schema()).stream())
                .collect(Collectors.toSet());
    }
}
