package dev.varve.internal.spark.scan;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.List;

/**
 * Everything that decides a scan's rows and their arrangement in tasks. Two scans are equal exactly when their specs
 * are.
 *
 * @param required the filter that the reader must apply exactly
 * @param advisory a filter that Spark applies again, so the reader may return rows that fail it
 */
public record ScanSpec(
        TableState table, List<Field> columns, Filter required, Filter advisory, RowArrangement arrangement) {
    public Filter filter() {
        return Filter.and(required, advisory);
    }

    public ScanSpec arranged(RowArrangement other) {
        return new ScanSpec(table, columns, required, advisory, other);
    }

    ScanSpec advising(Filter more) {
        return new ScanSpec(table, columns, required, Filter.and(advisory, more), arrangement);
    }

    ScanSpec withAdvisoryRequired() {
        return new ScanSpec(table, columns, filter(), Filter.all(), arrangement);
    }

    public boolean outputs(int fieldId) {
        return columns.stream().anyMatch(column -> column.id() == fieldId);
    }
}
