package dev.varve.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.types.MetadataField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Executes plans over fake fragments as a reader would, and checks what they promise. */
final class PlanReader {
    private final ScanInput input;
    private final Map<Long, FakeFragment> fragments = new HashMap<>();

    PlanReader(ScanInput input) {
        this.input = input;
        input.fragments().forEach(live -> fragments.put(live.fragment().id(), (FakeFragment) live));
    }

    static List<Split> splits(ScanTask task) {
        return Stream.concat(task.runs().stream().flatMap(List::stream), task.unsorted().stream())
                .toList();
    }

    /** The right answer, in no order. */
    List<Row> expected() {
        return fragments.values().stream()
                .flatMap(fragment -> fragment.liveRows().stream())
                .filter(row -> row.passes(input.required()) && row.passes(input.advisory()))
                .toList();
    }

    List<Row> read(List<Split> splits) {
        return splits.stream()
                .flatMap(split -> fragments.get(split.fragment().id()).liveRows(split.start(), split.end()).stream()
                        .filter(row -> row.passes(split.required()) && row.passes(split.advisory())))
                .toList();
    }

    /** The rows of each task, having checked that each row comes once and that every run ascends. */
    List<List<Row>> check(ScanPlan plan) {
        List<List<Row>> results = new ArrayList<>();
        for (ScanTask task : plan.tasks()) {
            assertThat(task.order()).isEqualTo(plan.order());
            assertThat(task.runs()).hasSizeLessThanOrEqualTo(plan.order().isEmpty() ? 1 : TaskPlanner.MAX_FAN_IN);
            task.runs().forEach(run -> assertThat(read(run)).isSortedAccordingTo(Row.by(plan.order())));
            assertThat(splits(task)).isNotEmpty().allMatch(split -> split.start() < split.end());
            splits(task).forEach(this::checkNans);
            results.add(read(splits(task)).stream().sorted(Row.by(plan.order())).toList());
        }
        assertThat(byAddress(results.stream().flatMap(List::stream))).isEqualTo(byAddress(expected().stream()));
        return results;
    }

    /** As {@link #check}, and no value of the leading column is in two tasks or out of sequence. */
    List<List<Row>> checkRanges(ScanPlan plan) {
        List<List<Row>> results = check(plan);
        int leading = plan.order().get(0);
        List<List<Row>> filled =
                results.stream().filter(rows -> !rows.isEmpty()).toList();
        for (int at = 1; at < filled.size(); at++) {
            List<Row> before = filled.get(at - 1);
            assertThat(before.get(before.size() - 1).get(leading))
                    .isLessThan(filled.get(at).get(0).get(leading));
        }
        return results;
    }

    private void checkNans(Split split) {
        for (int field : split.withoutNan()) {
            assertThat(fragments.get(split.fragment().id()).liveRows())
                    .noneMatch(row -> row.get(field).equals(ValueBounds.NAN));
        }
    }

    private static List<Row> byAddress(Stream<Row> rows) {
        return rows.sorted(Row.by(List.of(MetadataField.FRAGMENT.id(), MetadataField.POSITION.id())))
                .toList();
    }
}
