package dev.varve.internal.commit.conflicts;

import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.MetadataField;
import java.util.Set;

/**
 * What a statement's result depends on. Columns are top-level field ids.
 *
 * @param scope the rows that its condition could match
 * @param readColumns the columns that it reads or assigns in the rows that it touches
 * @param inserts whether it would have acted differently had there been more rows in the scope
 * @param dependsOnUntouchedRows whether it could have acted differently without a row of the scope that it leaves alone,
 *     as when a subquery or a join has read that row
 */
public record ReadSet(
        ScanScope scope,
        Set<Integer> conditionColumns,
        Set<Integer> readColumns,
        boolean inserts,
        boolean dependsOnUntouchedRows) {
    public ReadSet {
        conditionColumns = Set.copyOf(conditionColumns);
        readColumns = Set.copyOf(readColumns);
    }

    /** For a statement that judges each row by that row alone. */
    public ReadSet(ScanScope scope, Set<Integer> conditionColumns, Set<Integer> readColumns, boolean inserts) {
        this(scope, conditionColumns, readColumns, inserts, false);
    }

    /** Whether it uses a column's value in the rows that it touches. */
    boolean uses(int column) {
        return readColumns.contains(column) || conditionColumns.contains(column);
    }

    /** Whether its condition tests where rows are stored, which a compaction changes. */
    boolean testsPositions() {
        return conditionColumns.contains(MetadataField.FRAGMENT.id())
                || conditionColumns.contains(MetadataField.POSITION.id());
    }
}
