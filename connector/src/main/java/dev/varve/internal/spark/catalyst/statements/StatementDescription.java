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
 * What an {@code UPDATE}, {@code DELETE} or {@code MERGE} does with the rows of its target. {@code TableReads} covers
 * the statement's other reads of the table.
 *
 * @param assigned the ordinals of the columns that any clause assigns
 * @param replacesRows whether a clause assigns every column. Such a statement does not count a row as updated if the
 *     row already has the new values.
 * @param skipsMatches whether a row can match the source of a {@code MERGE} and still be left unchanged
 * @param joins whether rows may pass through a join, which spreads the rows of one fragment over several tasks
 */
public record StatementDescription(
        BitSet assigned, boolean replacesRows, boolean inserts, boolean skipsMatches, boolean joins, UsedColumns used) {
    /**
     * The ids of the target's columns that a statement uses.
     *
     * @param inConditions the columns that decide which rows the statement changes, and by which clause
     * @param inValues the columns that the statement reads or assigns in those rows
     */
    public record UsedColumns(Set<Integer> inConditions, Set<Integer> inValues) {}

    /** Describes a plan that Varve does not understand, by assuming that it tests, uses and assigns every column. */
    public static StatementDescription unknown(RowLevelOperation.Command command, List<Field> columns) {
        BitSet all = new BitSet();
        all.set(0, command == RowLevelOperation.Command.DELETE ? 0 : columns.size());
        Set<Integer> ids = Stream.concat(
                        columns.stream().map(Field::id),
                        Arrays.stream(MetadataField.values()).map(MetadataField::id))
                .collect(Collectors.toSet());
        boolean merges = command == RowLevelOperation.Command.MERGE;
        return new StatementDescription(all, false, merges, merges, true, new UsedColumns(ids, ids));
    }

    /** Returns what the statement read. {@code scanned} passes every row that the target's scan could have returned. */
    public ReadSet readSet(TableState table, Filter scanned) {
        Set<Integer> tested = new HashSet<>(used.inConditions());
        tested.addAll(table.columnsOf(scanned));
        // If the statement inserts, a matching row matters even when left unchanged: it kept a source row from being
        // inserted.
        return new ReadSet(
                FragmentPruner.of(table, scanned), tested, used.inValues(), inserts, inserts && skipsMatches);
    }
}
