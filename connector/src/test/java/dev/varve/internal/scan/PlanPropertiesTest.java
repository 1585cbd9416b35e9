package dev.varve.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Every plan reads each row once and delivers the order that it claims. */
class PlanPropertiesTest {
    @Property(seed = "5", tries = 600)
    void freePlansConcatenate(@ForAll long seed) {
        RandomTable table = new RandomTable(seed);
        ScanInput input = table.input();
        List<Integer> wanted = table.order();
        ScanPlan plan = TaskPlanner.free(input, wanted);
        new PlanReader(input).check(plan);
        assertThat(plan.order()).isEqualTo(wanted.subList(0, plan.order().size()));
        assertThat(plan.tasks()).allMatch(PlanPropertiesTest::concatenates);
    }

    @Property(seed = "6", tries = 400)
    void mergedPlansDeliverAnyOrder(@ForAll long seed) {
        RandomTable table = new RandomTable(seed);
        ScanInput input = table.input();
        List<Integer> order = table.order();
        ScanPlan plan = TaskPlanner.merged(input, order);
        new PlanReader(input).check(plan);
        assertThat(plan.order()).isEqualTo(order);
    }

    @Property(seed = "7", tries = 400)
    void groupedPlansHaveOneTaskForEachKey(@ForAll long seed, @ForAll boolean mayMerge) {
        RandomTable table = new RandomTable(seed, List.of(Events.DAYS_AND_BUCKET, Events.BY_BUCKET));
        ScanInput input = table.input();
        List<Integer> order = table.random.nextInt(5) == 0 ? List.of() : table.order();
        PartitionSpec keys = new PartitionSpec(0, TaskPlanner.commonPartitionFields(input));
        ScanPlan plan = TaskPlanner.grouped(input, keys.fields(), order, mayMerge);
        List<List<Row>> results = new PlanReader(input).check(plan);
        assertThat(plan.tasks()).extracting(ScanTask::groupKey).doesNotHaveDuplicates();
        for (int at = 0; at < results.size(); at++) {
            List<Value> key = plan.tasks().get(at).groupKey();
            assertThat(key).isNotEmpty();
            assertThat(results.get(at))
                    .allMatch(row -> FakeFragment.partition(keys, row).equals(key));
        }
        if (mayMerge) {
            assertThat(plan.order()).isEqualTo(order);
        } else {
            assertThat(plan.tasks()).allMatch(PlanPropertiesTest::concatenates);
        }
    }

    @Property(seed = "8", tries = 800)
    void rangesAreDisjointAndAscend(@ForAll long seed) {
        RandomTable table = new RandomTable(seed);
        ScanInput input = table.input();
        new PlanReader(input).checkRanges(TaskPlanner.ranges(input, table.order()));
    }

    @Property(seed = "9", tries = 200)
    void rowLevelPlansKeepFragmentsWholeAndInSequence(@ForAll long seed) {
        ScanInput input = new RandomTable(seed).input();
        ScanPlan plan = TaskPlanner.byFragment(input);
        new PlanReader(input).check(plan);
        for (ScanTask task : plan.tasks()) {
            assertThat(PlanReader.splits(task))
                    .allMatch(split -> split.start() == 0
                            && split.end() == split.fragment().rows())
                    .isSortedAccordingTo(
                            Comparator.comparingLong(split -> split.fragment().id()));
        }
    }

    @Property(seed = "10", tries = 100)
    void plansDoNotDependOnTheSequenceOfFragments(@ForAll long seed) {
        RandomTable table = new RandomTable(seed);
        ScanInput input = table.input();
        List<LiveFragment> shuffled = new ArrayList<>(input.fragments());
        Collections.shuffle(shuffled, table.random);
        ScanInput other = ScanInput.of(
                shuffled,
                new ScanInput.Request(
                        input.structure(), input.schema(), input.required(), input.advisory(), input.sizing()));
        List<Integer> order = table.order();
        assertThat(TaskPlanner.free(other, order)).isEqualTo(TaskPlanner.free(input, order));
        assertThat(TaskPlanner.ranges(other, order)).isEqualTo(TaskPlanner.ranges(input, order));
    }

    private static boolean concatenates(ScanTask task) {
        return task.runs().size() == 1 && task.unsorted().isEmpty();
    }
}
