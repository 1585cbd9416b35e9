package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every reader of one table version needs.
 *
 * @param schema the schema that filters and projections refer to
 * @param insertColumn the id of the table's insert-time column, or null if it declares none. {@code _insert_time}
 *     returns that column's values.
 * @param likelyRows after about this many rows the query may stop reading, because it has a limit
 */
public record ReadContext(
        TableAccess files, Schema schema, @Nullable Integer insertColumn, ReadBudget budget, long likelyRows)
        implements Serializable {
    public ReadContext(TableAccess files, Schema schema, @Nullable Integer insertColumn, ReadBudget budget) {
        this(files, schema, insertColumn, budget, Long.MAX_VALUE);
    }

    public ReadContext likelyToStopAfter(long rows) {
        return new ReadContext(files, schema, insertColumn, budget, rows);
    }

    /** The context for one of several readers that are open together, and so share the budget. */
    public ReadContext sharedBy(int readers) {
        return new ReadContext(files, schema, insertColumn, budget.sharedBy(readers), likelyRows);
    }

    /** The fields from a top-level column down to the field with this id. The column may be a metadata column. */
    public List<Field> path(int fieldId) {
        return MetadataField.withId(fieldId)
                .map(field -> List.of(field.field()))
                .orElseGet(() -> schema.path(fieldId));
    }
}
