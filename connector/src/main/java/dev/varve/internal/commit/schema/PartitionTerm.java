package dev.varve.internal.commit.schema;

import dev.varve.internal.config.ColumnNames;
import dev.varve.internal.metadata.PartitionField;
import java.io.Serializable;
import java.util.Locale;

/**
 * One item of a {@code PARTITIONED BY} clause.
 *
 * @param column the name of a top-level column, in any letter case
 * @param buckets the number of buckets of a {@code BUCKET} term; else 0
 */
public record PartitionTerm(PartitionField.Kind kind, String column, int buckets) implements Serializable {
    /** The term as SQL spells it. */
    @Override
    public String toString() {
        String name = ColumnNames.quote(column);
        return switch (kind) {
            case IDENTITY -> name;
            case BUCKET -> "bucket(" + buckets + ", " + name + ")";
            default -> kind.name().toLowerCase(Locale.ROOT) + "(" + name + ")";
        };
    }
}
