package dev.varve.internal.scan;

import static dev.varve.internal.scan.Events.DEVICE;
import static dev.varve.internal.scan.Events.X;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.types.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MetadataAggregatesTest {
    private final MetadataAggregates unfiltered = new MetadataAggregates(Events.STRUCTURE, Events.SCHEMA);

    @Test
    void everyAnswerIsExactAndEachKindIsOftenGiven() {
        Map<String, Integer> answered = new HashMap<>();
        new Random(13).longs(500).forEach(seed -> checkAnswers(new RandomTable(seed), answered));

        assertThat(answered)
                .containsOnlyKeys("count(*)", "count", "min", "max")
                .allSatisfy((kind, times) -> assertThat(times).as(kind).isGreaterThan(1000));
    }

    /** Counts the answers about fragments in which some row passes the filter. */
    private static void checkAnswers(RandomTable table, Map<String, Integer> answered) {
        Filter filter = table.input().required();
        MetadataAggregates aggregates = new MetadataAggregates(table.structure, Events.SCHEMA);
        FragmentPruner pruner = new FragmentPruner(table.structure, Events.SCHEMA, filter);
        for (FakeFragment fragment : table.fragments) {
            List<Row> rows = fragment.liveRows().stream()
                    .filter(row -> row.passes(filter))
                    .toList();
            if (fragment.liveRows().isEmpty() || !pruner.mayMatch(fragment)) {
                assertThat(rows).isEmpty();
                continue;
            } else if (!pruner.residual(fragment).isAll()) {
                continue;
            }
            Map<String, Integer> tally = rows.isEmpty() ? new HashMap<>() : answered;
            checkIfGiven("count(*)", aggregates.count(fragment), Value.of(rows.size()), tally);
            for (int field : Events.ORDERED_FIELDS) {
                List<Value> values = rows.stream()
                        .map(row -> row.get(field))
                        .filter(cell -> !cell.isNull())
                        .toList();
                checkIfGiven("count", aggregates.count(fragment, field), Value.of(values.size()), tally);
                checkIfGiven(
                        "min",
                        aggregates.min(fragment, field),
                        values.stream().min(Value::compareTo).orElse(Value.ofNull()),
                        tally);
                checkIfGiven(
                        "max",
                        aggregates.max(fragment, field),
                        values.stream().max(Value::compareTo).orElse(Value.ofNull()),
                        tally);
            }
        }
    }

    @Test
    void anUntouchedFragmentAnswersEverything() {
        FakeFragment fragment = FakeFragment.of(1, Row.column(X, 2.0, null, Double.NaN));
        assertThat(unfiltered.count(fragment)).contains(Value.of(3));
        assertThat(unfiltered.count(fragment, X)).contains(Value.of(2));
        assertThat(unfiltered.min(fragment, X)).contains(new Value.Real(2));
        assertThat(unfiltered.max(fragment, X)).contains(ValueBounds.NAN);
        assertThat(unfiltered.max(fragment, DEVICE)).contains(Value.ofNull());
    }

    @Test
    void deletionsLeaveCountsButNotExtremes() {
        FakeFragment fragment =
                FakeFragment.of(1, Row.column(DEVICE, 1, 2, 3), DEVICE).delete(0);
        assertThat(unfiltered.count(fragment, DEVICE)).contains(Value.of(2));
        assertThat(unfiltered.min(fragment, DEVICE)).isEmpty();
    }

    @Test
    void aFloatingZeroIsLeftToTheData() {
        assertThat(unfiltered.min(FakeFragment.of(1, Row.column(X, 0.0, -0.0, 1.0)), X))
                .isEmpty();
    }

    private static void checkIfGiven(String kind, Optional<Value> answer, Value right, Map<String, Integer> answered) {
        answer.ifPresent(given -> {
            assertThat(given).as(kind).isEqualTo(right);
            answered.merge(kind, 1, Integer::sum);
        });
    }
}
