package dev.varve.it;

import dev.varve.it.RaceStatement.Committed;
import dev.varve.it.RaceStatement.Effect;
import dev.varve.it.RaceStatements.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Statements and how they interleave.
 *
 * @param steps names each statement twice by its index: first it reads and writes its files, then it commits
 */
record Race(List<RaceStatement> statements, List<Integer> steps) {
    /** Few random races would go wrong even with no conflict rules at all, so some shapes search for those that would. */
    enum Shape {
        /** A statement misses another, and no serial order would explain both committing. */
        HARMFUL_PAIR,
        /** A statement misses an append and then another statement. Any two could commit, but not all three. */
        HARMFUL_TRIPLE,
        /** As before, and the third statement reads the appended rows without changing them. */
        HARMFUL_TRIPLE_BY_READING,
        /** A statement misses another, and both could commit. */
        HARMLESS_PAIR,
        /** As before, and both update one row. */
        SAME_ROW,
        /** As before, but they update one column in different rows of a day. */
        SAME_COLUMN,
        /** A compaction or a fold misses a statement. */
        MAINTAINED,
        /** Three or four statements interleave in any way. */
        CROWD
    }

    private static final int MAX_DRAWS = 300;
    private static final List<Kind> READERS =
            List.of(Kind.INSERT_FROM_ITSELF, Kind.MERGE_INSERT_ONLY, Kind.UPDATE_BY_SUBQUERY);

    static Race alone(RaceStatement statement) {
        return new Race(List.of(statement), List.of(0, 0));
    }

    /** A race whose first statement is of a given kind. It has the shape if a search finds one. A third of races include maintenance. */
    static Race draw(Random random, List<RaceRow> rows, Kind kind, Shape shape) {
        for (int draws = 1; ; draws++) {
            RaceStatements maker = new RaceStatements(random, rows);
            Race race = candidate(random, maker, kind, shape);
            if (draws == MAX_DRAWS || race.has(shape, rows)) {
                return random.nextInt(3) == 0 ? race.joinedBy(maker.makeOneOf(Kind.MAINTENANCE), random) : race;
            }
        }
    }

    /** A statement and an upsert of whole rows, one of which misses the other. If a search finds one, the race is harmful. */
    static Race againstUpsert(Random random, List<RaceRow> rows, Kind kind, boolean upsertMisses) {
        for (int draws = 1; ; draws++) {
            RaceStatements maker = new RaceStatements(random, rows);
            Race race = new Race(
                    List.of(maker.make(Kind.UPSERT_WHOLE_ROWS), maker.make(kind)),
                    upsertMisses ? List.of(0, 1, 1, 0) : List.of(1, 0, 0, 1));
            if (draws == MAX_DRAWS || race.isHarmful(rows)) {
                return random.nextInt(3) == 0 ? race.joinedBy(maker.make(Kind.COMPACT), random) : race;
            }
        }
    }

    private static Race candidate(Random random, RaceStatements maker, Kind kind, Shape shape) {
        RaceStatement first = maker.make(kind);
        RaceStatement rival = switch (shape) {
            case HARMFUL_TRIPLE_BY_READING -> maker.makeOneOf(READERS);
            case SAME_ROW, SAME_COLUMN -> maker.make(Kind.UPDATE);
            case MAINTAINED -> maker.makeOneOf(List.of(Kind.COMPACT, Kind.COMPACT, Kind.FOLD));
            default -> maker.makeOneOf(Kind.WRITES);
        };
        Race pair = new Race(List.of(first, rival), List.of(0, 1, 1, 0));
        return switch (shape) {
            case HARMFUL_PAIR, HARMLESS_PAIR, SAME_ROW, SAME_COLUMN -> pair;
            case MAINTAINED -> new Race(pair.statements, List.of(1, 0, 0, 1));
            case HARMFUL_TRIPLE, HARMFUL_TRIPLE_BY_READING ->
                new Race(List.of(first, maker.make(Kind.INSERT), rival), List.of(0, 1, 1, 2, 2, 0));
            case CROWD -> {
                Race three = pair.joinedBy(maker.makeOneOf(Kind.WRITES), random);
                yield random.nextBoolean() ? three : three.joinedBy(maker.make(Kind.INSERT), random);
            }
        };
    }

    private boolean has(Shape shape, List<RaceRow> rows) {
        return switch (shape) {
            case HARMFUL_PAIR -> isHarmful(rows);
            case HARMFUL_TRIPLE, HARMFUL_TRIPLE_BY_READING ->
                isHarmful(rows) && !without(1).isHarmful(rows) && !without(2).isHarmful(rows);
            case HARMLESS_PAIR ->
                statements.stream().noneMatch(each -> each.effect().apply(rows).isEmpty()) && !isHarmful(rows);
            case SAME_ROW -> updates(rows, RaceRow::equals, false) && !isHarmful(rows);
            case SAME_COLUMN ->
                updates(rows, (one, other) -> one.day() == other.day(), true)
                        && !updates(rows, RaceRow::equals, false)
                        && !isHarmful(rows);
            case MAINTAINED, CROWD -> true;
        };
    }

    /** Whether the first two statements update a pair of rows that passes a test. */
    private boolean updates(List<RaceRow> rows, BiPredicate<RaceRow, RaceRow> test, boolean sameColumns) {
        Effect first = statements.get(0).effect().apply(rows);
        Effect second = statements.get(1).effect().apply(rows);
        return rows.stream()
                .filter(one -> first.updated().containsKey(one.id()))
                .anyMatch(one -> rows.stream()
                        .filter(other -> second.updated().containsKey(other.id()) && test.test(one, other))
                        .anyMatch(other -> !sameColumns
                                || first.valuesFor(one)
                                        .keySet()
                                        .equals(second.valuesFor(other).keySet())));
    }

    /** Whether no serial order would explain the table if every statement committed what it had worked out. */
    private boolean isHarmful(List<RaceRow> start) {
        Map<Integer, Effect> effects = new HashMap<>();
        List<Committed> committed = new ArrayList<>();
        List<RaceRow> rows = start;
        long version = start.stream().mapToLong(RaceRow::version).max().orElse(0);
        for (int step : steps) {
            Effect effect = effects.get(step);
            if (effect == null) {
                effects.put(step, statements.get(step).effect().apply(rows));
            } else if (!effect.isEmpty()) {
                rows = effect.applyTo(rows, ++version);
                committed.add(new Committed(statements.get(step), version));
            }
        }
        return !Committed.someOrderExplains(committed, start, rows);
    }

    private Race without(int statement) {
        return new Race(
                statements, steps.stream().filter(step -> step != statement).toList());
    }

    private Race joinedBy(RaceStatement statement, Random random) {
        List<Integer> longer = new ArrayList<>(steps);
        longer.add(random.nextInt(longer.size() + 1), statements.size());
        longer.add(random.nextInt(longer.size() + 1), statements.size());
        return new Race(Stream.concat(statements.stream(), Stream.of(statement)).toList(), longer);
    }
}
