package dev.varve.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.expressions.Filter.Compare.Op;
import java.util.List;
import org.junit.jupiter.api.Test;

class LimitPlannerTest {
    private final FakeFragment small = FakeFragment.ofTimes(0, 0, 3, 1);
    private final FakeFragment large = FakeFragment.ofTimes(1, 10, 16, 1).delete(0);
    private final FakeFragment partlyMatching = FakeFragment.ofTimes(2, 20, 90, 1);
    private final ScanInput input = Events.input(
            List.of(small, large, partlyMatching), Events.compare(Events.TS, Op.LT, 21), new TaskSizing(1000, 0, 1));

    @Test
    void theFewestFragmentsWhoseLiveRowsSurelyMatchAreRead() {
        assertThat(LimitPlanner.firstRows(input, 5)).map(input::fragmentOf).containsExactly(large);
        assertThat(LimitPlanner.firstRows(input, 6)).map(input::fragmentOf).containsExactly(large, small);
    }

    @Test
    void everythingIsReadIfTooFewRowsAreSure() {
        assertThat(LimitPlanner.firstRows(input, 9))
                .map(input::fragmentOf)
                .containsExactly(small, large, partlyMatching);
    }
}
