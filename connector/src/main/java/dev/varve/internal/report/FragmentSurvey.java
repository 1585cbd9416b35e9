package dev.varve.internal.report;

import dev.varve.internal.maintenance.DueMaintenance;
import dev.varve.internal.maintenance.OverlappingFragments;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Type;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the traits of a table's fragments. */
final class FragmentSurvey {
    private final TableStructure structure;
    private final List<Integer> order;
    private final long lateAfterMicros;
    private final Set<Long> overlapping = new HashSet<>();
    private final Set<Long> due = new HashSet<>();

    private FragmentSurvey(TableStructure structure, List<LiveFragment> fragments, DueMaintenance work) {
        this.structure = structure;
        order = structure.sortOrder().fields();
        boolean hourly =
                structure.spec().fields().stream().anyMatch(field -> field.kind() == PartitionField.Kind.HOURS);
        lateAfterMicros = TimeRange.MICROS_PER_DAY / (hourly ? 24 : 1);
        if (!order.isEmpty()) {
            fragments.stream()
                    .collect(Collectors.groupingBy(live -> live.placement().partitionOnly()))
                    .values()
                    .stream()
                    .flatMap(partition -> OverlappingFragments.clusters(partition, order).stream())
                    .filter(cluster -> cluster.size() > 1)
                    .flatMap(List::stream)
                    .forEach(live -> overlapping.add(live.fragment().id()));
        }
        Stream.concat(
                        work.pastRetention().stream(),
                        work.rewrites().stream().flatMap(group -> group.fragments().stream()))
                .forEach(live -> due.add(live.fragment().id()));
    }

    static List<FragmentFinding> of(TableStructure structure, List<LiveFragment> fragments, DueMaintenance work) {
        return fragments.stream()
                .map(new FragmentSurvey(structure, fragments, work)::examine)
                .toList();
    }

    private FragmentFinding examine(LiveFragment live) {
        Fragment fragment = live.fragment();
        Interval event =
                span(live.placement().eventTime(), structure.timeColumns().event());
        TimeRange arrival = live.placement().insertTime();
        Set<FragmentTrait> traits = EnumSet.allOf(FragmentTrait.class);
        traits.removeIf(trait -> !switch (trait) {
            // The row that arrived last has an event time of at most event.to(). So if this test passes, that row is
            // certainly late.
            case LATE -> event != null && arrival != null && arrival.max() - event.to() > lateAfterMicros;
            case UNCERTIFIED ->
                !order.isEmpty()
                        && live.certificate()
                                .filter(known -> known.certifies(order))
                                .isEmpty();
            case OVERLAPPING -> overlapping.contains(fragment.id());
            case DELETIONS -> !fragment.files().deletions().isEmpty();
            case OVERLAYS -> !fragment.files().overlays().isEmpty();
            case DUE -> due.contains(fragment.id());
        });
        return new FragmentFinding(
                live, event, span(arrival, structure.timeColumns().insert()), traits);
    }

    private @Nullable Interval span(@Nullable TimeRange range, @Nullable Integer column) {
        boolean dates =
                column != null && structure.schema().field(column).type().kind() == Type.Kind.DATE;
        return range == null
                ? null
                : new Interval(range.min(), (double) range.max() + (dates ? TimeRange.MICROS_PER_DAY - 1 : 0));
    }
}
