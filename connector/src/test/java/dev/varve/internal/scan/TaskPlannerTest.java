package dev.varve.internal.scan;

import static dev.varve.internal.scan.Events.DEVICE;
import static dev.varve.internal.scan.Events.TS;
import static dev.varve.internal.scan.Events.X;
import static dev.varve.internal.scan.Events.input;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.Filter.Compare.Op;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeRange;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TaskPlannerTest {
    private static final TaskSizing ONE_TASK = new TaskSizing(Long.MAX_VALUE, 0, 1);
    private static final TaskSizing FOUR_TASKS = new TaskSizing(Long.MAX_VALUE, 0, 4);

    @Test
    void disjointFragmentsAreConcatenatedInEqualTasks() {
        ScanInput input =
                input(List.of(FakeFragment.ofTimes(1, 900, 1000, 1), FakeFragment.ofTimes(2, 0, 900, 1)), FOUR_TASKS);
        ScanPlan plan = TaskPlanner.free(input, List.of(TS));
        assertThat(new PlanReader(input).check(plan)).extracting(List::size).containsExactly(250, 250, 250, 250);
        assertThat(plan.explanation()).isEqualTo("ordered by (ts) through concatenation");
    }

    @Test
    void aFragmentThatCostsLessToReadThanToOpenIsNotSplit() {
        ScanInput input = input(List.of(FakeFragment.ofTimes(1, 0, 100, 1)), new TaskSizing(1 << 27, 1 << 22, 8));
        assertThat(TaskPlanner.free(input, List.of()).tasks()).hasSize(1);
        assertThat(TaskPlanner.ranges(input, List.of(TS)).tasks()).hasSize(1);
    }

    @Test
    void aTieAtABoundaryCountsOnlyIfTheFullKeysAgree() {
        ScanInput input = input(List.of(twoRows(1, 1, 5, 2, 9), twoRows(2, 2, 3, 3, 1)), ONE_TASK);
        assertThat(TaskPlanner.merged(input, List.of(DEVICE)).tasks().get(0).runs())
                .hasSize(1);
        assertThat(TaskPlanner.merged(input, List.of(DEVICE, TS)).tasks().get(0).runs())
                .hasSize(2);
    }

    @Test
    void anOrderThatWouldMultiplyTheTasksGivesWayToAPrefix() {
        ScanInput input = input(many(40, id -> twoRows(id, 1, 0, 1, 9)), FOUR_TASKS);
        ScanPlan plan = TaskPlanner.free(input, List.of(DEVICE, TS));
        assertThat(plan.tasks()).hasSize(4);
        assertThat(plan.explanation())
                .isEqualTo("ordered by (device) through concatenation; fragments overlap in (device, ts): "
                        + "set the read option 'ordered' to merge them");
    }

    @Test
    void uncertifiedFragmentsAreCountedInTheExplanation() {
        ScanInput input = input(
                many(40, id -> id < 3 ? FakeFragment.of(id, Row.column(DEVICE, 2, 1)) : twoRows(id, id, 0, id, 9)),
                ONE_TASK);
        String reason = "3 of 40 fragments are not certified for (device, ts): run rewrite_data_files";
        assertThat(TaskPlanner.free(input, List.of(DEVICE, TS)).explanation()).isEqualTo("no order; " + reason);
        assertThat(TaskPlanner.merged(input, List.of(DEVICE, TS)).explanation())
                .isEqualTo("ordered by (device, ts) through concatenation and sorting 3 of 40 fragments; " + reason);
    }

    @Test
    void constantColumnsDoNotDisturbAnOrder() {
        ScanInput input = input(List.of(twoRows(1, 7, 0, 7, 9)), ONE_TASK);
        assertThat(TaskPlanner.free(input, List.of(TS, X, DEVICE)).order()).containsExactly(TS, X, DEVICE);
        assertThat(TaskPlanner.free(input(List.of(twoRows(1, 7, 9, 8, 0)), ONE_TASK), List.of(TS))
                        .order())
                .isEmpty();
    }

    @Test
    void theSmallestRunsBeyondTheFanInAreSorted() {
        ScanInput input = input(many(1000, id -> FakeFragment.ofTimes(id, 0, id % 32 == 0 ? 4 : 2, 1)), ONE_TASK);
        // Each starts at 0 and ends later, so no two can share a run.
        ScanTask task = TaskPlanner.merged(input, List.of(TS)).tasks().get(0);
        assertThat(task.runs()).hasSize(TaskPlanner.MAX_FAN_IN);
        assertThat(task.unsorted()).hasSize(968).allMatch(split -> split.end() == 2);
    }

    @Test
    void groupingUsesOnlyFieldsThatEverySpecHas() {
        List<FakeFragment> fragments = Stream.of(Events.DAYS_AND_BUCKET, Events.BY_BUCKET)
                .map(spec -> new FakeFragment(spec.id(), Row.column(TS, 1), List.of(), spec, Events.POINTS))
                .toList();
        assertThat(TaskPlanner.commonPartitionFields(input(fragments.subList(0, 1), ONE_TASK)))
                .containsExactly(Events.DAYS, Events.BUCKET);
        assertThat(TaskPlanner.commonPartitionFields(input(fragments, ONE_TASK)))
                .containsExactly(Events.BUCKET);
    }

    @Test
    void floatingAndCollatedPartitionsAreNoGroupKeys() {
        TableStructure structure = Events.structure(Events.POINTS, Events.BY_X);
        ScanInput input = ScanInput.of(
                List.of(), new ScanInput.Request(structure, Events.SCHEMA, Filter.all(), Filter.all(), ONE_TASK));
        assertThat(TaskPlanner.commonPartitionFields(input)).isEmpty();
    }

    @Test
    void theDaysOfABucketConcatenateByTime() {
        ScanInput input = input(
                many(
                        5,
                        id -> new FakeFragment(
                                id,
                                Row.column(TS, -id * TimeRange.MICROS_PER_DAY, 1 - id * TimeRange.MICROS_PER_DAY),
                                List.of(TS),
                                Events.DAYS_AND_BUCKET,
                                Events.POINTS)),
                FOUR_TASKS);
        ScanPlan plan = TaskPlanner.grouped(input, List.of(Events.BUCKET), List.of(TS), false);
        assertThat(plan.order()).containsExactly(TS);
        assertThat(plan.tasks()).hasSize(1);
    }

    @Test
    void wholeFragmentsAreDealtEvenly() {
        int[] rows = {10, 50, 20, 30, 40, 50};
        ScanInput input = input(many(6, id -> FakeFragment.ofTimes(id, 0, rows[id], 1)), FOUR_TASKS);
        assertThat(new PlanReader(input).check(TaskPlanner.byFragment(input)))
                .extracting(List::size)
                .containsExactly(50, 50, 50, 50);
    }

    @Test
    void aSplitCarriesOnlyWhatMetadataLeftOpen() {
        Filter open = Events.compare(X, Op.GT, 1.5);
        Filter filter = Filter.and(open, new Filter.IsNull(X, true));
        ScanPlan plan = TaskPlanner.free(
                input(List.of(FakeFragment.of(1, Row.column(X, 1.0, 2.0))), filter, ONE_TASK), List.of());
        Split split = PlanReader.splits(plan.tasks().get(0)).get(0);
        assertThat(split.required()).isEqualTo(open);
        assertThat(split.withoutNan()).containsExactly(X);
    }

    private static List<FakeFragment> many(int count, IntFunction<FakeFragment> fragment) {
        return IntStream.range(0, count).mapToObj(fragment).toList();
    }

    private static FakeFragment twoRows(long id, int firstDevice, int firstTs, int lastDevice, int lastTs) {
        return FakeFragment.of(
                id,
                List.of(
                        Row.of(DEVICE, firstDevice).with(TS, firstTs),
                        Row.of(DEVICE, lastDevice).with(TS, lastTs)),
                DEVICE,
                TS);
    }

    @Test
    void tasksMakeWholeRoundsOfTheCores() {
        TaskSizing fourCores = new TaskSizing(1000, 10, 4);

        assertThat(LongStream.of(25, 400, 4000, 4001, 9000).mapToObj(fourCores::tasks))
                .containsExactly(3, 4, 4, 8, 12);
    }
}
