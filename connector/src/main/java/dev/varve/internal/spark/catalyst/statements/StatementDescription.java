package dev.varve.internal.spark.catalyst.statements;

import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.write.RowLevelOperation;

/**
 * What an {@code UPDATE}, {@code DELETE} or {@code MERGE} does with the rows of its target. {@link TableReads} has what else it
 * reads of the table.
 *
 * @param assigned the ordinals of the columns that any clause assigns
 * @param replacesRows whether a clause assigns every column. Such a statement says "make the row this", and leaves no trace on
 *     a row that already is.
 * @param skipsMatches whether a row can match the source of a {@code MERGE} and still be left alone
 * @param joins whether rows may pass through a join, which scatters those of one fragment
 * @param conditionColumns the ids of the columns that decide which rows it touches, and by which clause
 * @param readColumns the ids of the columns that it uses or assigns in those rows
 */
public record StatementDescription(
        BitSet assigned,
        boolean replacesRows,
        boolean inserts,
        boolean skipsMatches,
        boolean joins,
        Set<Integer> conditionColumns,
        Set<Integer> readColumns) {

    /** For a plan that is not understood: it may test, use and assign everything. */
    public static StatementDescription unknown(RowLevelOperation.Command command, List<Field> columns) {
        BitSet all = new BitSet();
        all.set(0, command == RowLevelOperation.Command.DELETE ? 0 : columns.size());
        Set<Integer> ids = Stream.concat(
                        columns.stream().map(Field::id),
                        Arrays.stream(MetadataField.values()).map(MetadataField::id))
                .collect(Collectors.toSet());
        boolean merges = command == RowLevelOperation.Command.MERGE;
        return new StatementDescription(all, false, merges, merges, true, ids, ids);
    }

    /** The read set, given the rows that its scan could return and the columns that its options test. */
    public ReadSet readSet(TableState table, Filter scanned) {
        Set<Integer> tested = new HashSet<>(conditionColumns);
        tested.addAll(table.columnsOf(scanned));
        // A row that matched kept a source row from being inserted.
        return new ReadSet(FragmentPruner.of(table, scanned), tested, readColumns, inserts, inserts && skipsMatches);
    }
}
