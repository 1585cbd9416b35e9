package dev.varve.it;

import dev.varve.internal.expressions.Filter;
import dev.varve.it.RaceRow.Column;
import dev.varve.it.RaceStatement.Effect;
import dev.varve.it.RaceStatement.Reads;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes random statements on few rows and values, so that they often meet. To add a kind, name it and give it a case in {@link #make}. */
final class RaceStatements {
    enum Kind {
        INSERT,
        OVERWRITE,
        OVERWRITE_WHERE,
        OVERWRITE_PARTITION,
        OVERWRITE_FROM_ITSELF,
        UPDATE,
        UPDATE_TO_SAME_VALUE,
        UPDATE_MOVING,
        BACKFILL,
        UPDATE_BY_VERSION,
        UPDATE_BY_SUBQUERY,
        DELETE_BY_METADATA,
        DELETE,
        DELETE_BY_VERSION,
        DELETE_BY_SUBQUERY,
        MERGE_MATCHED,
        MERGE_BY_SOURCE,
        MERGE_FROM_ITSELF,
        UPSERT,
        UPSERT_WHOLE_ROWS,
        MERGE_INSERT_ONLY,
        INSERT_FROM_ITSELF,
        COMPACT,
        FOLD,
        REWRITE_MANIFESTS,
        EXPIRE;

        static final List<Kind> WRITES =
                Stream.of(values()).filter(kind -> !kind.isMaintenance()).toList();
        static final List<Kind> MAINTENANCE =
                Stream.of(values()).filter(Kind::isMaintenance).toList();

        boolean isMaintenance() {
            return compareTo(COMPACT) >= 0;
        }
    }

    /** A condition on the table {@code t}. Its test takes all the table's rows first, for a subquery. */
    private record Condition(String sql, Reads reads, BiPredicate<List<RaceRow>, RaceRow> test) {
        static final Condition TRUE = new Condition("true", Reads.where(Filter.all()), (table, row) -> true);

        static Condition equal(Column column, long value) {
            Filter scope = column == Column.VERSION
                    ? Filter.all()
                    : new Filter.In(column.fieldId, List.of(column.stored(value)), false);
            return new Condition(
                    "t." + column.sql + " = " + column.literal(value),
                    Reads.where(scope, column),
                    (table, row) -> row.get(column) == value);
        }

        Condition and(Condition other) {
            return new Condition(sql + " AND " + other.sql, reads.and(other.reads), test.and(other.test));
        }

        Stream<RaceRow> in(List<RaceRow> table) {
            return table.stream().filter(row -> test.test(table, row));
        }
    }

    private record Assignment(String sql, Set<Column> columns, Function<RaceRow, Map<Column, Long>> values) {}

    private static final int DAYS = 3;
    private static final int KEYS = 8;
    private static final int VALUES = 4;

    private final Random random;
    private final List<RaceRow> rows;
    private long nextId;

    /** Conditions take their constants from {@code rows}. */
    RaceStatements(Random random, List<RaceRow> rows) {
        this.random = random;
        this.rows = rows;
        nextId = rows.stream().mapToLong(RaceRow::id).max().orElse(0) + 1;
    }

    RaceStatement make(Kind kind) {
        return switch (kind) {
            case INSERT -> insert(kind, newRows(1 + random.nextInt(3)));
            case INSERT_FROM_ITSELF -> insertFromItself(kind);
            case OVERWRITE -> overwrite(kind, "INSERT OVERWRITE t ", Condition.TRUE, newRows(12));
            case OVERWRITE_WHERE -> overwriteWhere(kind, random.nextBoolean() ? Column.DAY : plainColumn());
            case OVERWRITE_PARTITION -> overwriteWhere(kind, Column.DAY);
            case OVERWRITE_FROM_ITSELF -> overwriteFromItself(kind);
            case UPDATE -> update(kind, assignment(), condition());
            case UPDATE_TO_SAME_VALUE -> updateToSameValue(kind);
            case UPDATE_MOVING -> update(kind, constant(Column.DAY, random.nextInt(DAYS)), condition());
            case BACKFILL -> update(kind, assignment(), random.nextBoolean() ? Condition.TRUE : equality(Column.DAY));
            case UPDATE_BY_VERSION -> update(kind, assignment(), byVersion());
            case UPDATE_BY_SUBQUERY -> update(kind, assignment(), bySubquery());
            case DELETE_BY_METADATA -> delete(kind, equality(Column.DAY));
            case DELETE -> delete(kind, condition());
            case DELETE_BY_VERSION -> delete(kind, byVersion());
            case DELETE_BY_SUBQUERY -> delete(kind, bySubquery());
            case MERGE_MATCHED -> mergeByKey(kind, true, false, false);
            case MERGE_BY_SOURCE -> mergeByKey(kind, random.nextBoolean(), random.nextBoolean(), true);
            case UPSERT -> mergeByKey(kind, true, true, false);
            case MERGE_INSERT_ONLY -> mergeByKey(kind, false, true, false);
            case MERGE_FROM_ITSELF -> mergeFromItself(kind);
            case UPSERT_WHOLE_ROWS -> upsertWholeRows(kind);
            case COMPACT -> maintenance(kind, "rewrite_data_files(table => 't', force => true)");
            case FOLD -> maintenance(kind, "rewrite_data_files('t')");
            case REWRITE_MANIFESTS -> maintenance(kind, "rewrite_manifests('t')");
            case EXPIRE -> maintenance(kind, "expire_snapshots('t', TIMESTAMP '2999-01-01')");
        };
    }

    RaceStatement makeOneOf(List<Kind> kinds) {
        return make(pick(kinds));
    }

    private static RaceStatement maintenance(Kind kind, String call) {
        return new RaceStatement(kind, call, null, table -> new Effect());
    }

    private static RaceStatement insert(Kind kind, List<RaceRow> added) {
        return new RaceStatement(
                kind, "INSERT INTO t " + select(added), null, table -> new Effect().insert(added.stream()));
    }

    private RaceStatement insertFromItself(Kind kind) {
        RaceRow row = newRow();
        Condition where = condition();
        String sql = "INSERT INTO t SELECT %d, %d, %s, coalesce(sum(a), 0) %% %d, %d FROM t WHERE %s"
                .formatted(row.id(), row.k(), Column.DAY.literal(row.day()), VALUES, row.b(), where.sql);
        return new RaceStatement(
                kind,
                sql,
                Reads.where(Filter.none()).scanning(where.reads, Column.A),
                table -> new Effect()
                        .insert(Stream.of(row.with(Map.of(
                                Column.A, where.in(table).mapToLong(RaceRow::a).sum() % VALUES)))));
    }

    private static RaceStatement overwrite(Kind kind, String start, Condition where, List<RaceRow> added) {
        return new RaceStatement(
                kind,
                start + select(added),
                where.reads.inserting(),
                table -> new Effect().delete(where.in(table)).insert(added.stream()));
    }

    private RaceStatement overwriteWhere(Kind kind, Column column) {
        long value = pick(rows).get(column);
        Condition where = Condition.equal(column, value);
        return overwrite(
                kind,
                kind == Kind.OVERWRITE_PARTITION
                        ? "INSERT OVERWRITE t "
                        : "INSERT INTO t REPLACE WHERE " + column.sql + " = " + column.literal(value) + " ",
                where,
                newRows(3).stream().map(row -> row.with(Map.of(column, value))).toList());
    }

    private static RaceStatement overwriteFromItself(Kind kind) {
        return new RaceStatement(
                kind,
                "INSERT OVERWRITE t SELECT id, k, ts, b, a FROM t",
                Reads.where(Filter.all(), Column.DECLARED.toArray(Column[]::new))
                        .inserting()
                        .withUntouchedRows(),
                table -> new Effect()
                        .delete(table.stream())
                        .insert(table.stream().map(row -> row.with(Map.of(Column.A, row.b(), Column.B, row.a())))));
    }

    private static RaceStatement update(Kind kind, Assignment set, Condition where) {
        return new RaceStatement(
                kind,
                "UPDATE t SET " + set.sql + " WHERE " + where.sql,
                where.reads.using(set.columns),
                table -> new Effect().update(where.in(table), set.values));
    }

    private RaceStatement updateToSameValue(Kind kind) {
        RaceRow row = pick(rows);
        Column column = valueColumn();
        return update(kind, constant(column, row.get(column)), Condition.equal(Column.ID, row.id()));
    }

    private static RaceStatement delete(Kind kind, Condition where) {
        return new RaceStatement(
                kind, "DELETE FROM t WHERE " + where.sql, where.reads, table -> new Effect().delete(where.in(table)));
    }

    /** A source of two keys, each of which may match any number of rows. Each flag adds its kind of clause. */
    private RaceStatement mergeByKey(Kind kind, boolean matched, boolean notMatched, boolean bySource) {
        RaceRow first = newRow();
        List<RaceRow> source = List.of(first, newRow().with(Map.of(Column.K, (first.k() + 1) % KEYS)));
        Condition within = random.nextBoolean() ? Condition.TRUE : equality(Column.DAY);
        Condition on = new Condition(
                        "t.k = s.k",
                        Reads.where(Filter.all(), Column.K),
                        (table, row) -> source.stream().anyMatch(each -> each.k() == row.k()))
                .and(within);
        Condition unmatched = new Condition("true", on.reads, on.test.negate());
        StringBuilder sql = new StringBuilder("MERGE INTO t USING (" + select(source) + ") s ON " + on.sql);
        List<RaceStatement> clauses = new ArrayList<>();
        Condition guard = guard();
        if (matched) {
            clauses.add(clause(kind, " WHEN MATCHED", on, guard));
            sql.append(clauses.get(0).sql());
        }
        if (notMatched) {
            // Spark plans a MERGE that only inserts in one way if it has one clause, and in another if it has more.
            sql.append(random.nextBoolean() ? " WHEN NOT MATCHED AND s.a = 0 THEN INSERT *" : "")
                    .append(" WHEN NOT MATCHED THEN INSERT *");
        }
        if (bySource) {
            clauses.add(clause(kind, " WHEN NOT MATCHED BY SOURCE", unmatched, guard()));
            sql.append(clauses.get(clauses.size() - 1).sql());
        }
        Reads reads = on.reads;
        for (RaceStatement clause : clauses) {
            reads = reads.and(clause.reads()).using(clause.reads().used());
        }
        boolean skipsMatches = !matched || !guard.equals(Condition.TRUE);
        reads = new Reads(
                bySource ? Filter.all() : on.reads.scope(),
                reads.condition(),
                reads.used(),
                notMatched,
                notMatched && skipsMatches);
        return new RaceStatement(kind, sql.toString(), reads, table -> {
            Effect effect = new Effect()
                    .insert(source.stream()
                            .filter(row -> notMatched && on.in(table).noneMatch(each -> each.k() == row.k())));
            for (RaceStatement clause : clauses) {
                Effect part = clause.effect().apply(table);
                effect.updated().putAll(part.updated());
                effect.deleted().addAll(part.deleted());
            }
            return effect;
        });
    }

    /** A clause of a {@code MERGE} that updates or deletes some of {@code candidates}. */
    private RaceStatement clause(Kind kind, String when, Condition candidates, Condition guard) {
        Assignment set = random.nextInt(5) == 0 ? constant(Column.DAY, random.nextInt(DAYS)) : assignment();
        boolean deletes = random.nextInt(4) == 0;
        RaceStatement alone = deletes ? delete(kind, candidates.and(guard)) : update(kind, set, candidates.and(guard));
        return new RaceStatement(
                kind,
                when + " AND " + guard.sql + " THEN " + (deletes ? "DELETE" : "UPDATE SET " + set.sql),
                alone.reads(),
                alone.effect());
    }

    /** Copies a cell of each of some rows to the same row or to the next. */
    private RaceStatement mergeFromItself(Kind kind) {
        Condition where = condition();
        Column from = valueColumn();
        Column to = valueColumn();
        int shift = random.nextInt(2);
        String sql =
                "MERGE INTO t USING (SELECT id + %d AS id, %s AS v FROM t WHERE %s) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET %s = s.v"
                        .formatted(shift, from.sql, where.sql, to.sql);
        return new RaceStatement(
                kind,
                sql,
                Reads.where(Filter.all(), Column.ID).using(Set.of(to)).scanning(where.reads, from),
                table -> {
                    Map<Long, Long> source = where.in(table)
                            .collect(Collectors.toMap(
                                    row -> row.id() + shift, row -> row.get(from), (one, other) -> one));
                    return new Effect()
                            .update(
                                    table.stream().filter(row -> source.containsKey(row.id())),
                                    row -> Map.of(to, source.get(row.id())));
                });
    }

    /** A row that the source repeats exactly keeps its version. */
    private RaceStatement upsertWholeRows(Kind kind) {
        RaceRow old = pick(rows);
        RaceRow first = pick(List.of(
                old,
                newRow().with(Map.of(Column.ID, old.id())),
                newRow().with(Map.of(Column.ID, old.id(), Column.DAY, old.day()))));
        List<RaceRow> source = List.of(first, newRow());
        String sql = "MERGE INTO t USING (" + select(source)
                + ") s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
        return new RaceStatement(
                kind,
                sql,
                Reads.where(Filter.all(), Column.ID)
                        .using(Set.copyOf(Column.DECLARED))
                        .inserting(),
                table -> {
                    Effect effect = new Effect();
                    for (RaceRow row : source) {
                        List<RaceRow> matches =
                                Condition.equal(Column.ID, row.id()).in(table).toList();
                        effect.insert(Stream.of(row).filter(any -> matches.isEmpty()))
                                .update(
                                        matches.stream(),
                                        match -> match.equals(row.changedAt(match.version()))
                                                ? Map.of()
                                                : Column.DECLARED.stream()
                                                        .collect(Collectors.toMap(column -> column, row::get)));
                    }
                    return effect;
                });
    }

    private Condition guard() {
        return random.nextBoolean() ? Condition.TRUE : condition();
    }

    private Condition condition() {
        Column column = plainColumn();
        int parity = random.nextInt(2);
        return switch (random.nextInt(5)) {
            case 0 -> equality(Column.ID);
            case 1 -> equality(Column.DAY).and(equality(column));
            case 2 ->
                new Condition(
                        "t." + column.sql + " % 2 = " + parity,
                        Reads.where(Filter.all(), column),
                        (table, row) -> row.get(column) % 2 == parity);
            default -> equality(column);
        };
    }

    private Condition equality(Column column) {
        return Condition.equal(column, pick(rows).get(column));
    }

    private Condition byVersion() {
        RaceRow row = pick(rows);
        Column other = random.nextBoolean() ? Column.ID : Column.DAY;
        return Condition.equal(other, row.get(other)).and(Condition.equal(Column.VERSION, row.version()));
    }

    private Condition bySubquery() {
        Condition outer = random.nextBoolean() ? Condition.TRUE : equality(Column.DAY);
        Condition inner = condition();
        Column tested = plainColumn();
        Column selected = plainColumn();
        boolean negated = random.nextInt(3) == 0;
        return new Condition(
                "%s AND t.%s %s (SELECT %s FROM t WHERE %s)"
                        .formatted(outer.sql, tested.sql, negated ? "NOT IN" : "IN", selected.sql, inner.sql),
                outer.reads.and(Reads.where(Filter.all(), tested)).scanning(inner.reads, selected),
                outer.test.and((table, row) ->
                        negated != inner.in(table).anyMatch(each -> each.get(selected) == row.get(tested))));
    }

    private Assignment assignment() {
        Column to = random.nextInt(5) == 0 ? Column.K : valueColumn();
        Column from = valueColumn();
        return random.nextBoolean()
                ? constant(to, random.nextInt(VALUES))
                : new Assignment(
                        to.sql + " = (t." + from.sql + " + 1) % " + VALUES,
                        EnumSet.of(to, from),
                        row -> Map.of(to, (row.get(from) + 1) % VALUES));
    }

    private static Assignment constant(Column column, long value) {
        return new Assignment(column.sql + " = " + column.literal(value), Set.of(column), row -> Map.of(column, value));
    }

    private Column plainColumn() {
        return pick(List.of(Column.K, Column.A, Column.B));
    }

    private Column valueColumn() {
        return pick(List.of(Column.A, Column.B));
    }

    private List<RaceRow> newRows(int count) {
        return Stream.generate(this::newRow).limit(count).toList();
    }

    private RaceRow newRow() {
        return new RaceRow(
                nextId++,
                random.nextInt(KEYS),
                random.nextInt(DAYS),
                random.nextInt(VALUES),
                random.nextInt(VALUES),
                0);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String select(List<RaceRow> given) {
        return given.stream()
                .map(row -> Column.DECLARED.stream()
                        .map(column -> column.literal(row.get(column)))
                        .collect(Collectors.joining(", ", "(", ")")))
                .collect(Collectors.joining(", ", "SELECT * FROM VALUES ", " AS v(id, k, ts, a, b)"));
    }
}
