package dev.varve.it;

import dev.varve.internal.expressions.Filter;
import dev.varve.it.RaceRow.Column;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A statement in SQL and in memory.
 *
 * @param sql for maintenance, the call of a procedure
 * @param reads null for a plain append and for maintenance
 * @param effect what it does to a table that holds the given rows
 */
record RaceStatement(RaceStatements.Kind kind, String sql, Reads reads, Function<List<RaceRow>, Effect> effect) {

    /** The statement's {@link ReadSet}, for {@link SimulatedRaceTable}. Under Spark, Varve works this out itself. */
    record Reads(Filter scope, Set<Column> condition, Set<Column> used, boolean inserts, boolean untouchedRows) {
        static Reads where(Filter scope, Column... condition) {
            return new Reads(scope, Set.of(condition), Set.of(), false, false);
        }

        Reads and(Reads other) {
            return new Reads(
                    Filter.and(scope, other.scope), union(condition, other.condition), used, inserts, untouchedRows);
        }

        Reads using(Set<Column> columns) {
            return new Reads(scope, condition, union(used, columns), inserts, untouchedRows);
        }

        Reads inserting() {
            return new Reads(scope, condition, used, true, untouchedRows);
        }

        Reads withUntouchedRows() {
            return new Reads(scope, condition, used, inserts, true);
        }

        /** Adds a second scan of the table, which gives one column of the rows that {@code scan} picks. */
        Reads scanning(Reads scan, Column column) {
            return new Reads(
                    Filter.or(scope, scan.scope),
                    union(union(condition, scan.condition), Set.of(column)),
                    used,
                    true,
                    true);
        }

        private static Set<Column> union(Set<Column> first, Set<Column> second) {
            return Stream.concat(first.stream(), second.stream()).collect(Collectors.toSet());
        }
    }

    /** Updated and deleted rows go by their ids. An update with no values matches its row and leaves it as it is. */
    record Effect(Map<Long, Map<Column, Long>> updated, Set<Long> deleted, List<RaceRow> inserted) {
        Effect() {
            this(new HashMap<>(), new HashSet<>(), new ArrayList<>());
        }

        Effect update(Stream<RaceRow> rows, Function<RaceRow, Map<Column, Long>> values) {
            rows.forEach(row -> updated.put(row.id(), values.apply(row)));
            return this;
        }

        Effect delete(Stream<RaceRow> rows) {
            rows.forEach(row -> deleted.add(row.id()));
            return this;
        }

        Effect insert(Stream<RaceRow> rows) {
            rows.forEach(inserted::add);
            return this;
        }

        Map<Column, Long> valuesFor(RaceRow row) {
            return updated.getOrDefault(row.id(), Map.of());
        }

        boolean isEmpty() {
            return updated.isEmpty() && deleted.isEmpty() && inserted.isEmpty();
        }

        /** The rows afterwards, by id. */
        List<RaceRow> applyTo(List<RaceRow> rows, long version) {
            Stream<RaceRow> kept = rows.stream()
                    .filter(row -> !deleted.contains(row.id()))
                    .map(row -> valuesFor(row).isEmpty()
                            ? row
                            : row.with(valuesFor(row)).changedAt(version));
            return Stream.concat(kept, inserted.stream().map(row -> row.changedAt(version)))
                    .sorted(Comparator.comparingLong(RaceRow::id))
                    .toList();
        }
    }

    /** A statement that committed, and the version that it made. */
    record Committed(RaceStatement statement, long version) {
        /** Whether running the statements one at a time, in some order, leads from the first rows to the second. */
        static boolean someOrderExplains(List<Committed> statements, List<RaceRow> from, List<RaceRow> to) {
            if (statements.isEmpty()) {
                return from.equals(to);
            }
            return statements.stream()
                    .anyMatch(first -> someOrderExplains(
                            statements.stream()
                                    .filter(other -> other.version != first.version)
                                    .toList(),
                            first.statement.effect.apply(from).applyTo(from, first.version),
                            to));
        }
    }

    boolean mindsAppends() {
        return reads != null && reads.inserts();
    }

    boolean isPlainAppend() {
        return reads == null && !kind.isMaintenance();
    }
}
