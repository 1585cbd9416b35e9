package dev.varve.internal.scan;

import static dev.varve.internal.scan.Events.DEVICE;
import static dev.varve.internal.scan.Events.TS;
import static dev.varve.internal.scan.Events.X;
import static dev.varve.internal.scan.Events.compare;
import static dev.varve.internal.scan.Events.input;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.expressions.Filter.Compare.Op;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TopNPlannerTest {
    private static final TaskSizing SIZING = new TaskSizing(1000, 0, 1);
    private static final List<FakeFragment> TENS = List.of(
            FakeFragment.ofTimes(0, 0, 10, 1), FakeFragment.ofTimes(1, 10, 20, 1), FakeFragment.ofTimes(2, 20, 30, 1));

    @Property(seed = "12", tries = 2000)
    void theCandidatesHoldTheAnswerBestFirst(
            @ForAll long seed, @ForAll boolean descending, @ForAll boolean nullsFirst, @ForAll boolean onlyKey) {
        RandomTable table = new RandomTable(seed);
        ScanInput input = table.input();
        int field = table.pick(Events.ORDERED_FIELDS);
        int limit = table.random.nextInt(25);
        Comparator<Value> values = descending ? Comparator.reverseOrder() : Comparator.naturalOrder();
        Comparator<Value> keys = Comparator.<Value, Boolean>comparing(key -> key.isNull() != nullsFirst)
                .thenComparing(values);
        Comparator<Row> byKey = Comparator.comparing(row -> row.get(field), keys);
        Comparator<Row> order = onlyKey
                ? byKey
                : byKey.thenComparing(Row.by(List.of(MetadataField.ROW_ID.id())).reversed());
        PlanReader reader = new PlanReader(input);

        List<Candidate> candidates = candidates(input, field, descending, nullsFirst, onlyKey, limit);

        List<Row> read = reader.read(candidates.stream().map(Candidate::split).toList());
        assertThat(read.stream().sorted(order).limit(limit).toList())
                .usingElementComparator(order)
                .isEqualTo(reader.expected().stream().sorted(order).limit(limit).toList());
        List<Value> best = new ArrayList<>();
        for (Candidate candidate : candidates) {
            ValueBounds bounds = candidate.bounds();
            Value end = descending ? bounds.upper() : bounds.lower();
            best.add(!bounds.hasValue() || (bounds.hasNull() && nullsFirst) ? Value.ofNull() : end);
            if (candidate.certified()) {
                assertThat(reader.read(List.of(candidate.split()))).isSortedAccordingTo(Row.by(List.of(field)));
            }
        }
        assertThat(best.stream().filter(Objects::nonNull).toList()).isSortedAccordingTo(keys);
    }

    @Test
    void onlyTheFragmentsAtTheWantedEndAreRead() {
        assertThat(ids(candidates(input(TENS, SIZING), TS, true, false, true, 10)))
                .containsExactly(2L);
        assertThat(ids(candidates(input(TENS, SIZING), TS, false, true, true, 11)))
                .containsExactly(0L, 1L);
    }

    @Test
    void rowsThatAreDeletedOrMayFailTheFilterPromiseNothing() {
        List<FakeFragment> thinned = List.of(
                TENS.get(0), TENS.get(1), FakeFragment.ofTimes(2, 20, 30, 1).delete(3));
        assertThat(ids(candidates(input(thinned, SIZING), TS, true, false, true, 10)))
                .containsExactly(2L, 1L);
        assertThat(ids(candidates(input(TENS, compare(TS, Op.LT, 25), SIZING), TS, true, false, true, 1)))
                .containsExactly(2L, 1L);
    }

    @Test
    void tiesAreKeptOnlyForFurtherKeys() {
        ScanInput input = input(
                List.of(FakeFragment.of(0, Row.column(DEVICE, 1, 1)), FakeFragment.of(1, Row.column(DEVICE, 1, 2))),
                SIZING);
        assertThat(ids(candidates(input, DEVICE, false, true, true, 2))).containsExactly(0L);
        assertThat(ids(candidates(input, DEVICE, false, true, false, 2))).containsExactly(0L, 1L);
    }

    @Test
    void aStrayNullOrNanDoesNotSpoilTheOtherRowsPromise() {
        ScanInput input = input(
                List.of(
                        FakeFragment.of(0, Row.column(X, 1.0, 2.0, null, Double.NaN)),
                        FakeFragment.of(1, Row.column(X, 3.0))),
                SIZING);
        assertThat(ids(candidates(input, X, false, false, true, 2))).containsExactly(0L);
        assertThat(ids(candidates(input, X, false, false, true, 3))).containsExactly(0L, 1L);
        assertThat(ids(candidates(input, X, true, false, true, 1))).containsExactly(0L);
    }

    private record Candidate(Split split, ValueBounds bounds, boolean certified) {}

    private static List<Candidate> candidates(
            ScanInput input, int field, boolean descending, boolean nullsFirst, boolean onlyKey, int limit) {
        return TopNPlanner.plan(input, new RowArrangement.Top(field, descending, nullsFirst, onlyKey, limit), 1)
                .stream()
                .flatMap(task -> task.splits()
                        .map(split -> new Candidate(
                                split,
                                task.top().keyOf(split).bounds(),
                                task.top().keyOf(split).certified())))
                .toList();
    }

    private static List<Long> ids(List<Candidate> candidates) {
        return candidates.stream()
                .map(candidate -> candidate.split().fragment().id())
                .toList();
    }
}
