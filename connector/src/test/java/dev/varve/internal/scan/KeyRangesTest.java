package dev.varve.internal.scan;

import static dev.varve.internal.scan.Events.AMOUNT;
import static dev.varve.internal.scan.Events.DEVICE;
import static dev.varve.internal.scan.Events.NAME;
import static dev.varve.internal.scan.Events.TS;
import static dev.varve.internal.scan.Events.X;
import static dev.varve.internal.scan.Events.compare;
import static dev.varve.internal.scan.Events.input;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.Filter.Compare.Op;
import dev.varve.internal.types.Value;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class KeyRangesTest {
    private static final TaskSizing EIGHT_TASKS = new TaskSizing(Long.MAX_VALUE, 0, 8);

    @Test
    void oneHugeFragmentIsDividedEvenlyWhateverItsKeyType() {
        Map<Integer, IntFunction<Object>> keys = Map.of(
                DEVICE, at -> Long.MAX_VALUE - 3L * at,
                X, at -> at == 0 ? Double.NaN : at / 7.0,
                AMOUNT, at -> new Value.Dec(BigDecimal.valueOf(at, 2)),
                NAME, at -> "host-" + (10_000 + at));
        keys.forEach((field, key) -> {
            List<Row> rows = IntStream.range(0, 2000)
                    .mapToObj(at -> Row.of(field, key.apply(at)))
                    .toList();
            assertBalanced(input(List.of(FakeFragment.of(1, rows, field)), EIGHT_TASKS), field);
        });
    }

    @Property(seed = "11", tries = 20)
    void lateFragmentsThatOverlapEverythingKeepTheBalance(@ForAll long seed) {
        Random random = new Random(seed);
        List<FakeFragment> fragments = new ArrayList<>();
        long end = 0;
        while (end < 4000) {
            long start = end;
            end += 1 + random.nextInt(900);
            fragments.add(FakeFragment.ofTimes(fragments.size(), start, end, 1 + random.nextInt(3)));
        }
        for (int late = random.nextInt(50); late >= 0; late--) {
            fragments.add(FakeFragment.ofTimes(fragments.size(), random.nextInt(50), end, 20 + random.nextInt(80)));
        }
        assertBalanced(input(fragments, EIGHT_TASKS), TS);
    }

    @Test
    void aThousandSmallOverlappingFragmentsKeepTheBalance() {
        assertBalanced(input(overlapping(), EIGHT_TASKS), TS);
    }

    @Test
    void overlapLimitsHowOftenAFragmentIsOpened() {
        ScanInput input = input(overlapping(), new TaskSizing(1 << 27, 1 << 22, 2));
        assertThat(TaskPlanner.ranges(input, List.of(TS)).tasks()).hasSize(2);
    }

    @Test
    void aNarrowReadOfAWideFragmentIsDividedToo() {
        assertBalanced(input(List.of(FakeFragment.ofTimes(1, 0, 8000, 1)), compare(TS, Op.GE, 7000), EIGHT_TASKS), TS);
    }

    @Test
    void nullKeysCountTowardsTheFirstTask() {
        List<Row> rows = IntStream.range(0, 2000)
                .mapToObj(at -> Row.of(TS, at < 200 ? null : at))
                .toList();
        assertBalanced(input(List.of(FakeFragment.of(1, rows, TS)), EIGHT_TASKS), TS);
    }

    @Test
    void cutsPreferTheEdgesOfFragmentsAndThenNeedNoFilter() {
        List<FakeFragment> fragments = IntStream.range(0, 8)
                .mapToObj(id -> FakeFragment.ofTimes(id, id * 1000L, id * 1000L + 200 + id % 3, 1))
                .toList();
        assertThat(TaskPlanner.ranges(input(fragments, EIGHT_TASKS), List.of(TS))
                        .tasks())
                .hasSize(8)
                .allSatisfy(task -> assertThat(PlanReader.splits(task))
                        .extracting(Split::required)
                        .containsExactly(Filter.all()));
    }

    @Test
    void anUncertifiedFragmentIsSortedOnlyWhereItsStatisticsReach() {
        ScanInput input = input(
                List.of(FakeFragment.ofTimes(1, 0, 800, 1), FakeFragment.of(2, Row.column(TS, 250, 150))), EIGHT_TASKS);
        assertThat(TaskPlanner.ranges(input, List.of(TS)).tasks())
                .extracting(task -> task.unsorted().size())
                .containsExactly(0, 1, 1, 0, 0, 0, 0, 0);
    }

    private static List<FakeFragment> overlapping() {
        return IntStream.range(0, 1000)
                .mapToObj(id -> FakeFragment.ofTimes(id, id, 24_000, 1000))
                .toList();
    }

    private static void assertBalanced(ScanInput input, int field) {
        PlanReader reader = new PlanReader(input);
        int share = reader.expected().size() / 8;
        assertThat(reader.checkRanges(TaskPlanner.ranges(input, List.of(field))))
                .extracting(List::size)
                .hasSize(8)
                .allSatisfy(rows -> assertThat(rows).isBetween(share * 4 / 5, share * 6 / 5));
    }
}
