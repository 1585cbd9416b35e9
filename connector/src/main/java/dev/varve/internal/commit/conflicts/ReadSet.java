package dev.varve.internal.commit.conflicts;

import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.MetadataField;
import java.util.HashSet;
import java.util.Set;

/**
 * What a statement's result depends on. Columns are top-level field ids.
 *
 * @param scope the rows that its condition could match
 * @param readColumns the columns that it reads or assigns in the rows that it touches
 * @param inserts whether an additional row in the scope could have changed the result, as it can for an upsert or an
 *     overwrite
 * @param dependsOnUntouchedRows whether the result could depend on a row in the scope that the statement does not
 *     change, such as a row that a subquery or a join reads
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

    /** This set, with more columns that are read in the rows that the statement touches. */
    public ReadSet alsoReading(Set<Integer> columns) {
        Set<Integer> all = new HashSet<>(readColumns);
        all.addAll(columns);
        return new ReadSet(scope, conditionColumns, all, inserts, dependsOnUntouchedRows);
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
