package dev.varve.internal.spark.scan;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.List;

/**
 * Everything that decides a scan's rows and their layout. Two scans are equal exactly when these are.
 *
 * @param required the reader returns only rows that pass this
 * @param advisory Spark tests this again
 */
public record ScanSpec(
        TableState table, List<Field> columns, Filter required, Filter advisory, RowArrangement arrangement) {
    public Filter filter() {
        return Filter.and(required, advisory);
    }

    public ScanSpec arranged(RowArrangement other) {
        return new ScanSpec(table, columns, required, advisory, other);
    }

    public boolean outputs(int fieldId) {
        return columns.stream().anyMatch(column -> column.id() == fieldId);
    }
}
