package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.it.RaceStatement.Committed;
import dev.varve.it.RaceStatements.Kind;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Runs random races on a table, and checks every step against the guarantees in the manual's section on conflicts. */
final class RaceReferee {
    /** A statement that has read, with the rows that it saw and the statements that have committed since. */
    private record Held(Runnable rest, List<RaceRow> saw, List<RaceStatement> missed) {}

    private final RaceTable table;
    private final long seed;
    private final Random random;
    private final List<String> log = new ArrayList<>();
    private List<RaceRow> rows = List.of();
    private int conflicts;
    private int lateCommits;

    RaceReferee(RaceTable table, long seed) {
        this.table = table;
        this.seed = seed;
        random = new Random(seed * 7919 + 1);
    }

    /** Kinds and shapes take turns, and each seed carries on where the one before it stopped. */
    void run(int races) {
        for (long turn = seed * races; turn < (seed + 1) * races; turn++) {
            try {
                if (rows.size() < 6 || rows.size() > 24) {
                    run(Race.alone(new RaceStatements(random, rows).make(Kind.OVERWRITE)));
                }
                int kinds = Kind.WRITES.size();
                Race.Shape[] shapes = Race.Shape.values();
                run(Race.draw(
                        random,
                        rows,
                        Kind.WRITES.get((int) (turn % kinds)),
                        shapes[(int) ((turn % kinds + turn / kinds) % shapes.length)]));
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError("Seed " + seed + " failed in this race:\n" + String.join("\n", log), failure);
            }
        }
        assertThat(conflicts).as("statements that conflicted").isGreaterThanOrEqualTo(races / 4);
        assertThat(lateCommits)
                .as("statements that read the table, missed a change to it and committed")
                .isGreaterThanOrEqualTo(races / 10);
    }

    /** Each kind of statement races an upsert of whole rows. Seeds take turns in which of the two misses the other. */
    void runAgainstUpserts() {
        for (Kind kind : EnumSet.complementOf(EnumSet.of(Kind.OVERWRITE_PARTITION))) {
            try {
                if (rows.size() < 4 || rows.size() > 12) {
                    run(Race.alone(new RaceStatements(random, rows).make(Kind.OVERWRITE)));
                }
                run(Race.againstUpsert(random, rows, kind, (kind.ordinal() + seed) % 2 == 0));
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError("Seed " + seed + " failed in this race:\n" + String.join("\n", log), failure);
            }
        }
        assertThat(lateCommits)
                .as("statements that missed a change and committed")
                .isGreaterThanOrEqualTo(10);
    }

    private void run(Race race) {
        List<RaceRow> start = rows;
        List<Committed> committed = new ArrayList<>();
        Map<Integer, Held> held = new HashMap<>();
        log.clear();
        log.add("version " + table.version() + " holds " + start);
        for (int step : race.steps()) {
            RaceStatement statement = race.statements().get(step);
            long before = table.version();
            Held own = held.remove(step);
            if (own == null) {
                log.add(step + " reads: " + statement.kind() + " " + statement.sql());
                held.put(step, new Held(table.begin(statement), rows, new ArrayList<>()));
                assertThat(table.version())
                        .as("the version while the statement is held")
                        .isEqualTo(before);
                continue;
            }
            boolean succeeded = finish(statement, own);
            log.add(step + (succeeded ? " succeeds" : " conflicts") + " at version " + table.version());
            if (succeeded && !statement.effect().apply(own.saw).isEmpty()) {
                assertThat(table.version()).as("the version after one commit").isEqualTo(before + 1);
                committed.add(new Committed(statement, before + 1));
                lateCommits += statement.reads() != null
                                && own.missed.stream()
                                        .anyMatch(other -> !other.kind().isMaintenance())
                        ? 1
                        : 0;
                List<RaceRow> previous = rows;
                rows = table.rows();
                if (statement.mindsAppends()) {
                    assertThat(rows)
                            .as("the rows after a statement that must come last in the order")
                            .isEqualTo(statement.effect().apply(previous).applyTo(previous, before + 1));
                }
                assertThat(Committed.someOrderExplains(committed, start, rows))
                        .as("some serial order explains %s", rows)
                        .isTrue();
            } else if (!succeeded && !statement.kind().isMaintenance()) {
                assertThat(table.version()).as("the version after a failure").isEqualTo(before);
            } else if (table.version() != before) {
                assertThat(table.rows())
                        .as("the rows after a commit that should change none")
                        .isEqualTo(rows);
            }
            if (table.version() != before) {
                held.values().forEach(other -> other.missed.add(statement));
            }
        }
    }

    /** Whether the statement succeeded. It may fail only by a conflict, and only if it missed something that can cause one. */
    private boolean finish(RaceStatement statement, Held held) {
        Throwable failure = catchThrowable(held.rest::run);
        if (failure == null) {
            return true;
        }
        if (failure instanceof AssertionError error) {
            throw error;
        }
        log.add(failure.getMessage());
        LakeTest.assertRefused(
                () -> {
                    throw failure;
                },
                "VARVE_CONFLICT",
                "safe to run the statement again");

        assertThat(statement.isPlainAppend() || table.isKeyedInsert(statement))
                .as("an append failed")
                .isFalse();
        assertThat(table.movesChanges() && statement.kind().isMaintenance())
                .as("maintenance failed")
                .isFalse();
        assertThat(held.missed)
                .as("the commits that the failed statement missed")
                .anyMatch(other -> other.kind() != Kind.REWRITE_MANIFESTS
                        && !(table.movesChanges() && (other.kind() == Kind.COMPACT || other.kind() == Kind.FOLD))
                        && (statement.mindsAppends() || !other.isPlainAppend()));
        conflicts++;
        return false;
    }
}
